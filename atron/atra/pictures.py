"""A picture as 108 bits: averaged to 6×6, is each of R, G and B at least its channel's mean?"""

import contextlib
import io
import os
import struct
import warnings
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from atron.base.errors import AtronError

Picture = str | os.PathLike[str] | IO[bytes] | Image.Image | NDArray[Any]

SIDE = 6
PICTURE_BITS = SIDE * SIDE * 3
MOST_PIXELS = 150_000_000
LONGEST_SIDE = 65_535
# Pillow knows more, but hands some of them to other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "JPEG2000", "PPM", "ICO", "TGA")

_TOO_LARGE = f"{MOST_PIXELS // 10**6} megapixels and {LONGEST_SIDE:,} pixels a side"
_PIXELS_AT_ONCE = 2**17
# Resampling often leaves a picture of floats a little brighter than white.
_OVERSHOOT = 1.2


def picture_pattern(picture: Picture) -> NDArray[np.int8]:
    """108 cells of -1 and +1, row by row, with the channels interleaved."""
    return pattern_of(block_sums(as_it_looks(picture)))


def pattern_of(sums: NDArray[np.int64]) -> NDArray[np.int8]:
    return np.where(sums * SIDE**2 >= sums.sum(axis=(0, 1)), 1, -1).astype(np.int8).ravel()


def block_sums(image: Image.Image) -> NDArray[np.int64]:
    """Each block's mean colour times the number of pixels in the RGB `image`.

    These are whole numbers, so rounding never decides a bit, and a flat channel is all +1.
    """
    down, across = _shares(image.height), _shares(image.width)
    strips, height = np.zeros((SIDE, image.width * 3)), max(_PIXELS_AT_ONCE // image.width, 1)
    for top in range(0, image.height, height):
        pixels = np.asarray(image.crop((0, top, image.width, min(top + height, image.height))))
        strips += down[:, top : top + height] @ pixels.reshape(len(pixels), -1)
    return (across @ strips.reshape(SIDE, -1, 3)).astype(np.int64)


def as_it_looks(picture: Picture) -> Image.Image:
    """The picture upright, in 8-bit sRGB, and on white where it is transparent."""
    if isinstance(picture, np.ndarray | list):
        return _rgb(_from_array(picture))
    if not isinstance(picture, str | os.PathLike | Image.Image) and not hasattr(picture, "read"):
        raise AtronError("a picture is a path, an open file, a Pillow image or an RGB array.")
    name = os.fspath(picture) if isinstance(picture, str | os.PathLike) else "this"
    with _explained(name):
        if isinstance(picture, Image.Image):
            _check_size(picture.size, name)
            return _rgb(ImageOps.exif_transpose(picture))
        Image.init()
        with Image.open(picture, formats=[each for each in FORMATS if each in Image.OPEN]) as image:
            _check_size(image.size, name)
            ImageOps.exif_transpose(image, in_place=True)
            return _rgb(image)


@contextlib.contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of size, which is checked here, and of odd metadata.
            yield
    except Image.DecompressionBombError:
        raise AtronError(f"{name} is larger than the limit of {_TOO_LARGE}.") from None
    except UnidentifiedImageError:
        kinds = "JPEG, PNG, WebP, GIF, TIFF, BMP or AVIF"
        raise AtronError(
            f"{name} is not a picture that Atra can read. Save it as {kinds}."
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        raise AtronError(
            f"cannot read {name}: {getattr(error, 'strerror', None) or error}."
        ) from None


def _check_size(size: tuple[int, ...], name: str) -> None:
    width, height = size
    if width * height > MOST_PIXELS or max(size) > LONGEST_SIDE:
        raise AtronError(f"{name} is {width:,} × {height:,} pixels; the limit is {_TOO_LARGE}.")
    if not width * height:
        raise AtronError(f"{name} has no pixels.")


def _rgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = _from_array(np.asarray(image), clear=image.info.get("transparency"))
    grey = image.mode in ("1", "L", "LA")
    alpha = None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
    if profile:
        # A viewer, too, shows a picture with a broken profile as if it had none.
        with contextlib.suppress(OSError, ImageCms.PyCMSError):
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if not ImageCms.getProfileDescription(source).startswith("sRGB"):
                plain = image.convert("CMYK" if image.mode == "CMYK" else "L" if grey else "RGB")
                sRGB = ImageCms.createProfile("sRGB")
                image = ImageCms.profileToProfile(plain, source, sRGB, outputMode="RGB") or image
    looks = Image.new("RGB", image.size, "white")
    looks.paste(image if image.mode == "RGB" else image.convert("RGB"), mask=alpha)
    return looks


def _from_array(pixels: Any, clear: int | None = None) -> Image.Image:
    """White is 1, 255 or 65,535: the least of them that fits. The grey `clear` shows white."""
    try:
        array = np.asarray(pixels)
    except ValueError:
        raise AtronError("the rows of a picture must be of one length.") from None
    if array.dtype.kind not in "biuf" or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise AtronError(
            f"a picture is numbers of the shape (height, width, 3), not {array.shape}."
        )
    _check_size(array.shape[1::-1], "this")
    if array.dtype != np.uint8:
        least, most = array.min(), array.max()
        if not 0 <= least <= most < np.inf:
            raise AtronError(f"a picture's values are finite and from 0 up, not {least} to {most}.")
        white = next((w for w in (1, 255, 65_535) if most <= w * _OVERSHOOT), float(most))
        scaled = np.rint(array * np.float32(255 / white)).clip(max=255).astype(np.uint8)
        array = scaled if clear is None else np.where(array == clear, np.uint8(255), scaled)
    return Image.fromarray(array)


def _shares(length: int) -> NDArray[np.float64]:
    """How many sixths of each pixel lie in each block, along one side."""
    edges = np.arange(SIDE + 1)[:, None] * length - np.arange(length) * SIDE
    return np.diff(edges.clip(0, SIDE), axis=0).astype(np.float64)
