"""What msgspec gains over msgpack and pydantic for a percept and its act. It prints Markdown.

    python benchmarks/codec.py

Both ways send the same bytes and check the same types and bounds. The percepts are those of a
default society. A time is processor time, and the least of five passes.
"""

import time
from typing import Annotated, Literal, get_args, get_origin, get_type_hints

import msgpack
import msgspec
from pydantic import ConfigDict, Field, TypeAdapter
from typing_extensions import TypedDict

import atron
from atron.protocol.codec import VERSION, encode
from atron.protocol.messages import FromRobot, PerceptMessage, from_robot, to_robot


def for_pydantic(hint):
    """The same type, with pydantic's spelling of each bound."""
    if isinstance(hint, msgspec.Meta):
        return Field(
            ge=hint.ge,
            le=hint.le,
            lt=hint.lt,
            min_length=hint.min_length,
            max_length=hint.max_length,
        )
    origin, parts = get_origin(hint), tuple(map(for_pydantic, get_args(hint)))
    if origin in (None, Literal):
        return hint
    return origin[parts] if origin in (Annotated, list, tuple) else parts[0] | parts[1]


def checker(struct, *left_out):
    """A TypedDict, which is the quickest thing that pydantic can check."""
    hints = get_type_hints(struct, include_extras=True)
    fields = {key: for_pydantic(hint) for key, hint in hints.items() if key not in left_out}
    typed = TypedDict(struct.__name__, fields)
    typed.__pydantic_config__ = ConfigDict(extra="forbid" if struct is FromRobot else "ignore")
    return TypeAdapter(typed).validator.validate_python


def microseconds(work, items):
    def once():
        start = time.process_time()
        for item in items:
            work(item)
        return time.process_time() - start

    return 1e6 * min(once() for _ in range(5)) / len(items)


def main():
    society = atron.society()
    run = "0123456789ab"
    rows = [
        society.world.senses[name].fields()
        for record in society.run(5000)
        for name in record["woke"]
    ]
    acts = [(VERSION, run, row[0], "r1", row[1], None) for row in rows]
    percept_frames = [encode(PerceptMessage(*row, v=VERSION, run=run)) for row in rows]
    act_frames = [encode(FromRobot(*act)) for act in acts]
    pack, unpack = msgpack.Packer().pack, msgpack.unpackb
    percept_keys, act_keys = (
        ("kind", *PerceptMessage.__struct_fields__),
        FromRobot.__struct_fields__,
    )
    check_percept, check_act = checker(PerceptMessage), checker(FromRobot, "goodbye", "for_good")

    def pack_percept(row):
        return pack(dict(zip(percept_keys, ("percept", *row, VERSION, run), strict=True)))

    def pack_act(act):
        return pack(dict(zip(act_keys, act, strict=False)))

    assert [*map(pack_percept, rows)] == percept_frames
    assert [*map(pack_act, acts)] == act_frames
    steps = {
        "write a percept": (
            rows,
            lambda row: encode(PerceptMessage(*row, v=VERSION, run=run)),
            pack_percept,
        ),
        "read and check it": (percept_frames, to_robot, lambda f: check_percept(unpack(f))),
        "write an act": (acts, lambda act: encode(FromRobot(*act)), pack_act),
        "read and check that": (act_frames, from_robot, lambda f: check_act(unpack(f))),
    }
    times = {
        step: [microseconds(way, items) for way in ways] for step, (items, *ways) in steps.items()
    }
    times["one wake-up"] = [*map(sum, zip(*times.values(), strict=True))]
    print("| step | msgspec, µs | msgpack and pydantic, µs |\n| --- | ---: | ---: |")
    for step, (ours, theirs) in times.items():
        print(f"| {step} | {ours:.2f} | {theirs:.2f} |")


if __name__ == "__main__":
    main()
