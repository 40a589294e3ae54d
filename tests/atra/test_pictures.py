import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from atron.atra import picture_pattern
from atron.base.errors import AtronError

# Blocks that are clearly dark or light in each channel, and whole JPEG tiles.
BLOCKS = np.random.default_rng(0).choice(np.uint8([30, 220]), (6, 6, 3))
PIXELS = BLOCKS.repeat(16, axis=0).repeat(32, axis=1)
PHOTO, GREY = Image.fromarray(PIXELS), PIXELS[..., 0]


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file


def same(one, other):
    return np.array_equal(picture_pattern(one), picture_pattern(other))


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 999))
def test_a_picture_of_any_size_is_averaged_by_area(height, width, seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    sums = pixels.repeat(6, 0).repeat(6, 1).reshape(6, height, 6, width, 3).sum((1, 3), int)
    expected = np.where(36 * sums >= sums.sum((0, 1)), 1, -1)
    assert np.array_equal(picture_pattern(pixels), expected.ravel())


def test_a_flat_picture_is_all_ones():
    assert set(picture_pattern(Image.new("RGB", (1001, 777), (10, 201, 77)))) == {1}


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        *[("RGB", kind) for kind in ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF")],
        ("CMYK", "JPEG"),
        ("CMYK", "TIFF"),
        ("P", "PNG"),
        ("RGBA", "WEBP"),
        ("LAB", "TIFF"),
    ],
)
def test_each_way_of_saving_gives_the_same_pattern(mode, kind):
    assert same(saved(PHOTO.convert(mode), kind), BLOCKS)


@pytest.mark.parametrize(
    ("pixels", "kind"),
    [
        (GREY, "JPEG"),
        (GREY > 99, "PNG"),
        *[(GREY.astype(np.uint16) * 256, kind) for kind in ("PNG", "TIFF", "PPM")],
        ((GREY.astype(np.uint16) * 256).astype(">u2"), "TIFF"),
        (GREY.astype(np.float32) / 255, "TIFF"),
    ],
)
def test_grey_pictures_of_any_depth(pixels, kind):
    assert same(saved(Image.fromarray(pixels), kind), np.dstack([GREY] * 3))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (2, np.fliplr(PIXELS)),
        (3, np.rot90(PIXELS, 2)),
        (6, np.rot90(PIXELS)),
        (8, np.rot90(PIXELS, 3)),
    ],
    ids=["mirrored", "upside down", "left", "right"],
)
def test_a_camera_s_rotation_is_undone(orientation, stored, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    file = saved(Image.fromarray(stored), kind, exif=exif)
    assert same(file, BLOCKS)
    assert same(Image.open(file), BLOCKS)


def test_what_is_transparent_looks_white_whatever_it_hides():
    clear = GREY < 99
    looks = np.where(clear[..., None], 255, PIXELS)
    alpha = np.uint8(255) * ~clear
    assert same(saved(Image.fromarray(np.dstack([PIXELS, alpha])), "PNG"), looks)
    grey = np.where(clear, 255, GREY)
    assert same(saved(Image.fromarray(np.dstack([GREY, alpha])), "PNG"), grey)
    assert same(saved(Image.fromarray(GREY).convert("P"), "GIF", transparency=30), grey)
    assert same(
        saved(Image.fromarray(GREY.astype(np.uint16) * 256), "PNG", transparency=7680), grey
    )


def test_a_colour_profile_is_applied_and_a_broken_one_ignored():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # A profile under another name, whose red and blue primaries have changed places.
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    assert same(saved(PHOTO, "PNG", icc_profile=swapped), BLOCKS[..., ::-1])
    assert same(saved(PHOTO, "PNG", icc_profile=b"broken"), BLOCKS)


@pytest.mark.parametrize("pixels", [PIXELS / 255, PIXELS.astype(int), BLOCKS.tolist(), PHOTO])
def test_arrays_and_images(pixels):
    assert same(pixels, BLOCKS)


def claiming(width, height):
    """A small PNG file whose header promises this size."""
    data = saved(PHOTO, "PNG").getvalue()
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return io.BytesIO(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (claiming(13_000, 12_000), "13,000 × 12,000 pixels; the limit is 150 megapixels"),
        (claiming(60_000, 60_000), "limit of 150 megapixels"),
        (claiming(10**6, 1), "65,535 pixels a side"),
        (io.BytesIO(saved(PHOTO, "JPEG").getvalue()[:900]), "truncated"),
        (io.BytesIO(b"hello"), "not a picture"),
        ("nowhere.png", "cannot read nowhere.png: No such file"),
        (np.full((6, 6, 3), np.nan), "finite"),
        (np.zeros((3, 6, 6)), "shape"),
        (np.zeros((0, 6, 3)), "no pixels"),
        (None, "a path, an open file"),
    ],
)
def test_a_bad_picture_is_named(picture, cause):
    with pytest.raises(AtronError, match=cause):
        picture_pattern(picture)
