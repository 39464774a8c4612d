import tracemalloc

import numpy as np
import pytest
from PIL import Image
from scipy.fft import dctn
from skimage.feature import graycomatrix, graycoprops

from mcl.features import colour_moments, haralick, local_linear, radial_shape

PICTURE = np.random.default_rng(0).integers(0, 256, (20, 24), dtype=np.uint8)
every_feature = pytest.mark.parametrize(
    "feature", [haralick, local_linear, radial_shape]
)


@pytest.mark.parametrize("dtype", [int, np.uint8])
def test_haralicks_own_example(dtype):
    image = np.array([[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]], dtype)
    contrasts = haralick(image, levels=4, white=3)[:4]
    np.testing.assert_allclose(contrasts, [0.5833, 0.4444, 1, 1.7778], atol=1e-4)


@pytest.mark.parametrize("levels", [8, 256])
def test_haralick_equals_scikit_image(levels):
    # scikit-image's angles turn clockwise, so its diagonals are ours swapped.
    angles = np.radians([0, 135, 90, 45])
    quantised = PICTURE // (256 // levels)
    matrices = graycomatrix(quantised, [1], angles, levels, symmetric=True, normed=True)
    statistics = ("contrast", "homogeneity", "ASM", "entropy")
    by_angle = np.vstack([graycoprops(matrices, name) for name in statistics])
    expected = np.c_[by_angle, by_angle.mean(axis=1)].ravel()
    np.testing.assert_allclose(haralick(PICTURE, levels=levels), expected)


def test_stripes_rising_to_the_right_are_flat_at_45_degrees():
    contrast = haralick(np.indices((9, 9)).sum(axis=0) % 3 * 100)
    assert contrast[1] == 0 and contrast[3] > 0


def test_local_linear_equals_the_dct_of_every_window():
    windows = np.lib.stride_tricks.sliding_window_view(PICTURE.astype(float), (3, 3))
    responses = dctn(windows, axes=(2, 3), norm="ortho")
    expected = responses.var(axis=(0, 1)).ravel()
    np.testing.assert_allclose(local_linear(PICTURE), expected)


def test_radial_shape_finds_a_three_fold_grain():
    down, across = np.indices((65, 65)) - 32
    features = radial_shape(0.5 + 0.2 * np.cos(3 * np.arctan2(down, across)))
    np.testing.assert_allclose(features[1:16], 127.5, atol=0.01)
    outer_harmonics = np.exp(features[28:32]) - 0.1
    np.testing.assert_allclose(outer_harmonics, [0, 0, 0.2 * 255 / 2, 0], atol=0.1)


def as_palette():
    shuffled = np.random.default_rng(1).permutation(256).astype(np.uint8)
    image = Image.fromarray(np.argsort(shuffled).astype(np.uint8)[PICTURE])
    image.putpalette(np.repeat(shuffled, 3).tobytes())
    return image


@every_feature
@pytest.mark.parametrize(
    "image",
    [
        PICTURE.astype(np.uint16) * 257,
        (PICTURE.astype(np.uint16) * 257).astype(">u2"),
        PICTURE / 255,
        (PICTURE / 255).astype(np.float32),
        PICTURE.tolist(),
        np.dstack([PICTURE] * 3),
        Image.fromarray(PICTURE).convert("RGBA"),
        Image.fromarray(PICTURE).convert("LA"),
        Image.fromarray(PICTURE).convert("CMYK"),
        as_palette(),
    ],
)
def test_one_picture_in_any_encoding(feature, image):
    np.testing.assert_array_equal(feature(image), feature(PICTURE))


def test_sixteen_bits_need_no_large_matrix():
    tracemalloc.start()
    haralick(PICTURE.astype(np.uint16) * 257)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


@pytest.mark.parametrize("feature", [haralick, local_linear])
def test_a_mask_equals_a_crop(feature):
    mask = np.zeros(PICTURE.shape, dtype=bool)
    mask[3:12, 5:20] = True
    np.testing.assert_allclose(
        feature(PICTURE, mask=mask), feature(PICTURE[3:12, 5:20])
    )
    with pytest.raises(ValueError, match="mask has no"):
        feature(PICTURE, mask=np.eye(*PICTURE.shape))
    with pytest.raises(ValueError, match="mask has shape"):
        feature(PICTURE, mask=mask.T)


@every_feature
def test_degenerate_images(feature):
    flat = np.full((8, 8), 7, np.uint8)
    assert np.isfinite(feature(flat)).all()
    with pytest.raises(ValueError, match="image"):
        feature(PICTURE[:1])
    for bad in (PICTURE.astype(float), np.full((8, 8), np.nan), -PICTURE.astype(int)):
        with pytest.raises(ValueError, match="must lie between"):
            feature(bad)
    with pytest.raises(ValueError, match="Expected a grey or colour image"):
        feature(np.zeros((8, 8, 8)))


@pytest.mark.parametrize("feature", [haralick, local_linear])
@pytest.mark.parametrize(
    "image, stray",
    [(PICTURE // 16, 16), (PICTURE / 255, np.nan), (PICTURE.astype(int), -999)],
)
def test_masked_pixels_change_nothing(feature, image, stray):
    options = {"levels": 16, "white": image.max()} if feature is haralick else {}
    spoilt = image.copy()
    mask = np.ones(image.shape, dtype=bool)
    spoilt[0], mask[0] = stray, False
    expected = feature(image[1:], **options)
    np.testing.assert_allclose(feature(spoilt, mask=mask, **options), expected)
    np.testing.assert_allclose(
        feature(np.ma.MaskedArray(spoilt, ~mask), **options), expected
    )


@pytest.mark.parametrize(
    "feature", [haralick, local_linear, radial_shape, colour_moments]
)
@pytest.mark.filterwarnings("error")
def test_a_stated_scale_gives_the_pictures_features(feature):
    for dtype in (np.uint16, np.int16, np.float32):
        np.testing.assert_allclose(
            feature(PICTURE.astype(dtype) * 16, white=4080), feature(PICTURE)
        )
    with pytest.raises(ValueError, match="between 0 and 100"):
        feature(PICTURE, white=100)


@pytest.mark.parametrize(
    "image, levels",
    [
        (PICTURE // 16, 16),
        (PICTURE // 15, 16),
        (PICTURE.astype(np.uint16), 256),
        (PICTURE.astype(np.uint16) * 16, 256),
        (PICTURE.astype(np.uint16) * 64, 256),
    ],
)
def test_a_doubtful_scale_is_refused_and_a_plain_one_is_not(image, levels):
    with pytest.raises(ValueError, match="State `white`"):
        haralick(image, levels=levels)
    assert haralick(image, levels=levels, white=image.max()).min() > 0
    assert haralick(PICTURE, levels=levels).min() > 0


def test_a_drawing_in_the_alpha_channel_is_refused():
    with pytest.raises(ValueError, match="alpha channel"):
        haralick(np.dstack([0 * PICTURE, PICTURE]))


def test_colour_tells_the_centre_from_its_surround():
    down, across = np.indices((64, 64)) - 31.5
    in_centre = np.hypot(down, across)[:, :, None] < 16
    image = np.where(in_centre, [210, 90, 0], [0, 0, 90])
    centre, rim, surround = colour_moments(image).reshape(3, 6)
    assert centre.tolist() == [100, 120, 150, 0, 0, 0]
    assert rim.tolist() == surround.tolist() == [30, 0, -90, 0, 0, 0]
