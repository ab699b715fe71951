"""Known mistakes in 01_preprocessing."""

import numpy as np

from solutions.catalogue import mistake

FROM_X = (
    "You take a statistic from `x`. Every statistic comes from `train`, so that a sample is "
    "treated the same way whichever batch it arrives in."
)
RETURNS_TRAIN = (
    "You transform `train` and return that. `train` only supplies the statistics; the rows to "
    "transform are in `x`."
)
INTEGER_RESULT = (
    "Your result is stored in an array with the dtype of `x`. For uint8 that drops the fractions "
    "and cannot hold a negative number."
)
N_MINUS_ONE = (
    "Your covariance divides by N − 1, as `np.cov` does unless told otherwise. This course "
    "divides by N, as `np.std` does."
)
SMALLEST_FIRST = (
    "Your columns are right but in reverse order. `eigh` lists the smallest eigenvalue first, and"
    " the largest should come first."
)
UNSORTED = (
    "Your columns are right but not always in order. `np.linalg.eig` does not sort its eigenvalues."
)
TRANSPOSED = (
    "You project onto the rows of the matrix of eigenvectors. `eigh` returns them as its columns. "
    "In two dimensions the slip can go unnoticed."
)
NOT_CENTRED = (
    "You rotate `x` without centring it. The covariance ignores the mean, but the result should "
    "not keep it."
)
NO_ROOT = (
    "You divide by the eigenvalue, which is a variance. To reach a variance of 1, divide by a "
    "standard deviation."
)
EPS_OUTSIDE = (
    "You add `eps` after taking the square root. It is a variance, so it belongs with the "
    "eigenvalue under the root."
)
EPS_FIXED = "You add a fixed small number to the eigenvalues. Use the `eps` that the caller passes."
NO_EPS = (
    "A direction with no variance makes your result blow up, and `eps` has no effect. It is there "
    "to keep each divisor away from 0."
)
SUMMED = (
    "Your covariance is a sum over the samples, not a mean, so each eigenvalue is N times too "
    "large."
)


@mistake("center", "statistics-from-x", FROM_X)
def center_statistics_from_x(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return x - x.mean(axis=0)


@mistake("center", "returns-train", RETURNS_TRAIN)
def center_returns_train(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return train - train.mean(axis=0)


@mistake(
    "center",
    "one-mean-for-all",
    "You subtract one mean of the whole table. Each feature, a column, has a mean of its own.",
)
def center_one_mean_for_all(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return x - train.mean()


@mistake(
    "center",
    "mean-of-each-row",
    "You subtract each sample's mean, taken across its features. A feature's mean runs down a "
    "column.",
)
def center_mean_of_each_row(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return x - x.mean(axis=1, keepdims=True)


@mistake(
    "center",
    "wrong-axis",
    "You average `train` along its rows, which gives a mean for each sample. A feature's mean "
    "runs down a column.",
)
def center_wrong_axis(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return x - train.mean(axis=1, keepdims=True)


@mistake(
    "center",
    "pools-train-and-x",
    "Your mean is over `train` and `x` together. That lets the test data leak into training: use "
    "`train` alone.",
)
def center_pools_train_and_x(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return x - np.concatenate([train, x]).mean(axis=0)


@mistake(
    "center",
    "in-place",
    "`x -= ...` writes into the caller's array, and fails when that array holds integers. Build a "
    "new array.",
)
def center_in_place(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    x -= train.mean(axis=0)
    return x


@mistake(
    "center",
    "subtracts-into-a-copy",
    "A copy of a uint8 array is still uint8, so `-=` cannot store floats in it. Let the "
    "subtraction build a new array.",
)
def center_subtracts_into_a_copy(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    result = x.copy()
    result -= train.mean(axis=0)
    return result


@mistake("center", "integer-result", INTEGER_RESULT)
def center_integer_result(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    result = np.zeros_like(x)
    result[:] = x - train.mean(axis=0)
    return result


@mistake("standardize", "statistics-from-x", FROM_X, ruins=("train_on_wine",))
def standardize_statistics_from_x(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    std = x.std(axis=0)
    return (x - x.mean(axis=0)) / np.where(std == 0, 1, std)


@mistake(
    "standardize",
    "std-from-x",
    "Your mean comes from `train`, but your standard deviation from `x`. Both come from `train`.",
)
def standardize_std_from_x(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    std = x.std(axis=0)
    return (x - train.mean(axis=0)) / np.where(std == 0, 1, std)


@mistake(
    "standardize",
    "divides-by-variance",
    "You divide by the variance. That leaves a spread of 1/σ, which still depends on the unit. "
    "Divide by the standard deviation.",
)
def standardize_divides_by_variance(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    variance = train.var(axis=0)
    return (x - train.mean(axis=0)) / np.where(variance == 0, 1, variance)


@mistake(
    "standardize",
    "n-minus-one",
    "Your standard deviation divides by N − 1. The population one, NumPy's default, divides by N.",
)
def standardize_n_minus_one(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    std = train.std(axis=0, ddof=1)
    return (x - train.mean(axis=0)) / np.where(std == 0, 1, std)


@mistake(
    "standardize",
    "only-centres",
    "You centre the features, but their spreads are as they were. Each should end with a standard "
    "deviation of 1.",
    ruins=("train_on_wine",),
)
def standardize_only_centres(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return x - train.mean(axis=0)


@mistake(
    "standardize",
    "only-scales",
    "You divide by the standard deviation, but the mean is still there.",
)
def standardize_only_scales(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    std = train.std(axis=0)
    return x / np.where(std == 0, 1, std)


@mistake(
    "standardize",
    "missing-brackets",
    "Only the mean gets divided: Python reads `a - b / c` as `a - (b / c)`.",
)
def standardize_missing_brackets(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    std = train.std(axis=0)
    return x - train.mean(axis=0) / np.where(std == 0, 1, std)


@mistake(
    "standardize",
    "one-std-for-all",
    "You divide by one standard deviation of the whole table. Each feature needs its own.",
)
def standardize_one_std_for_all(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return (x - train.mean(axis=0)) / train.std()


@mistake(
    "standardize",
    "statistics-of-whole-table",
    "You use one mean and one standard deviation for the whole table. Each feature, a column, "
    "needs its own.",
)
def standardize_statistics_of_whole_table(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return (x - train.mean()) / train.std()


@mistake(
    "standardize",
    "divides-by-zero",
    "A constant feature has a standard deviation of 0, and you divide by it. Divide that feature "
    "by 1.",
)
def standardize_divides_by_zero(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return (x - train.mean(axis=0)) / train.std(axis=0)


@mistake(
    "standardize",
    "tiny-divisor",
    "You divide a constant feature by a tiny number, so a new value of it becomes huge. Divide "
    "that feature by 1.",
)
def standardize_tiny_divisor(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return (x - train.mean(axis=0)) / (train.std(axis=0) + 1e-8)


@mistake(
    "standardize",
    "eps-on-every-std",
    "You add a small number to every standard deviation. That distorts a feature measured in "
    "small units, and blows up a constant one. Change only the divisors that are 0.",
)
def standardize_eps_on_every_std(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return (x - train.mean(axis=0)) / (train.std(axis=0) + 1e-5)


@mistake(
    "standardize",
    "eps-on-every-variance",
    "You add a small number to every variance. That distorts a feature measured in small units, "
    "and blows up a constant one. Change only the divisors that are 0.",
)
def standardize_eps_on_every_variance(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return (x - train.mean(axis=0)) / np.sqrt(train.var(axis=0) + 1e-5)


@mistake(
    "standardize",
    "zeroes-constant-feature",
    "You set a constant feature to 0. It is constant in `train` only: in `x` it may differ, and "
    "is centred like any other.",
)
def standardize_zeroes_constant_feature(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    std = train.std(axis=0)
    return np.where(std == 0, 0, (x - train.mean(axis=0)) / std)


@mistake("standardize", "integer-result", INTEGER_RESULT)
def standardize_integer_result(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    std = train.std(axis=0)
    result = np.zeros_like(x)
    result[:] = (x - train.mean(axis=0)) / np.where(std == 0, 1, std)
    return result


@mistake("min_max_scale", "statistics-from-x", FROM_X)
def min_max_statistics_from_x(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    low, high = x.min(axis=0).astype(float), x.max(axis=0).astype(float)
    return 2 * (x - low) / np.where(high > low, high - low, 1) - 1


@mistake(
    "min_max_scale",
    "zero-to-one",
    "You map the training range to [0, 1], which leaves every input positive. The target is [-1, "
    "1].",
)
def min_max_zero_to_one(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    low, high = train.min(axis=0).astype(float), train.max(axis=0).astype(float)
    return (x - low) / np.where(high > low, high - low, 1)


@mistake(
    "min_max_scale",
    "half-range",
    "Your training range is centred but only 1 wide. From -1 to 1 is a width of 2.",
)
def min_max_half_range(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    low, high = train.min(axis=0).astype(float), train.max(axis=0).astype(float)
    return (x - low) / np.where(high > low, high - low, 1) - 0.5


@mistake(
    "min_max_scale",
    "clips",
    "You clip to [-1, 1]. A new value beyond the training range should land beyond it here too.",
)
def min_max_clips(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    low, high = train.min(axis=0).astype(float), train.max(axis=0).astype(float)
    return np.clip(2 * (x - low) / np.where(high > low, high - low, 1) - 1, -1, 1)


@mistake(
    "min_max_scale",
    "one-range-for-all",
    "You take one minimum and one maximum of the whole table. Each feature needs its own.",
)
def min_max_one_range_for_all(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    low, high = train.min().astype(float), train.max().astype(float)
    return 2 * (x - low) / (high - low) - 1


@mistake(
    "min_max_scale",
    "centres-on-the-mean",
    "You put the mean at 0. For the ends to reach -1 and 1, it is the middle of the range that "
    "belongs there.",
)
def min_max_centres_on_the_mean(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    low, high = train.min(axis=0).astype(float), train.max(axis=0).astype(float)
    return 2 * (x - train.mean(axis=0)) / np.where(high > low, high - low, 1)


@mistake(
    "min_max_scale",
    "divides-by-largest",
    "You divide by the largest magnitude, with no shift. The smallest training value should land "
    "on -1.",
)
def min_max_divides_by_largest(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    return x / np.abs(train).max(axis=0)


@mistake(
    "min_max_scale",
    "divides-by-zero",
    "A constant feature has a range of 0, and you divide by it. Give that feature another divisor.",
)
def min_max_divides_by_zero(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    low, high = train.min(axis=0).astype(float), train.max(axis=0).astype(float)
    return 2 * (x - low) / (high - low) - 1


@mistake(
    "min_max_scale",
    "wraps-around",
    "uint8 arithmetic wraps around: 10 − 30 is 236, and 2 × 200 is 144. Convert to floats before "
    "you subtract or multiply.",
)
def min_max_wraps_around(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    low, high = train.min(axis=0), train.max(axis=0)
    return 2 * (x - low) / np.where(high > low, high - low, 1) - 1


@mistake(
    "min_max_scale",
    "subtraction-wraps-around",
    "In uint8, 10 − 30 is 236, so a value below the training minimum lands above the maximum. "
    "Convert to floats before you subtract.",
)
def min_max_subtraction_wraps_around(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    low, high = train.min(axis=0), train.max(axis=0)
    return (x - low) / np.where(high > low, high - low, 1) * 2 - 1


@mistake("center_images", "statistics-from-x", FROM_X)
def images_statistics_from_x(train: np.ndarray, x: np.ndarray, per_channel: bool) -> np.ndarray:
    axes = (0, 2, 3) if per_channel else None
    return x - x.mean(axis=axes, keepdims=True)


@mistake(
    "center_images",
    "mean-image",
    "Without `per_channel` you subtract a mean image, with a value for each position. The"
    " exercise asks for a single number.",
)
def images_mean_image(train: np.ndarray, x: np.ndarray, per_channel: bool) -> np.ndarray:
    return x - train.mean(axis=(0, 2, 3) if per_channel else 0, keepdims=True)


@mistake(
    "center_images",
    "channel-mean-image",
    "With `per_channel` you average over the images only, so each position keeps a mean of its "
    "own. Average over the positions too.",
)
def images_channel_mean_image(train: np.ndarray, x: np.ndarray, per_channel: bool) -> np.ndarray:
    return x - train.mean(axis=0 if per_channel else None)


@mistake(
    "center_images",
    "mean-of-each-image",
    "You centre each image on its own mean, which erases how bright it is. The means come from "
    "`train` as a whole.",
)
def images_mean_of_each_image(train: np.ndarray, x: np.ndarray, per_channel: bool) -> np.ndarray:
    return x - x.mean(axis=(2, 3) if per_channel else (1, 2, 3), keepdims=True)


@mistake(
    "center_images",
    "channels-last",
    "You treat the last axis as the channels. Here images are (N, C, H, W), so the channels are "
    "axis 1.",
)
def images_channels_last(train: np.ndarray, x: np.ndarray, per_channel: bool) -> np.ndarray:
    return x - train.mean(axis=(0, 1, 2) if per_channel else None)


@mistake(
    "center_images",
    "broadcasts-along-width",
    "Your channel means have shape (C,), and broadcasting lines that up with the last axis, the "
    "width. Keep the axes that you average over.",
)
def images_broadcasts_along_width(
    train: np.ndarray, x: np.ndarray, per_channel: bool
) -> np.ndarray:
    return x - train.mean(axis=(0, 2, 3) if per_channel else None)


@mistake(
    "center_images",
    "averages-over-channels",
    "`axis=1` averages the channels away. `axis` names what to average over, and the channel axis "
    "is the one to keep.",
)
def images_averages_over_channels(
    train: np.ndarray, x: np.ndarray, per_channel: bool
) -> np.ndarray:
    return x - train.mean(axis=1 if per_channel else None, keepdims=True)


@mistake(
    "center_images",
    "always-per-channel",
    "You subtract a mean for each channel even when `per_channel` is False.",
)
def images_always_per_channel(train: np.ndarray, x: np.ndarray, per_channel: bool) -> np.ndarray:
    return x - train.mean(axis=(0, 2, 3), keepdims=True)


@mistake(
    "center_images",
    "never-per-channel",
    "You subtract one overall mean even when `per_channel` is True.",
)
def images_never_per_channel(train: np.ndarray, x: np.ndarray, per_channel: bool) -> np.ndarray:
    return x - train.mean()


@mistake(
    "center_images",
    "integer-mean",
    "Your arithmetic stays in uint8, where 10 − 70 wraps around to 196: dark pixels come out "
    "bright. Keep the mean a float.",
    ruins=("train_on_pixels",),
)
def images_integer_mean(train: np.ndarray, x: np.ndarray, per_channel: bool) -> np.ndarray:
    axes = (0, 2, 3) if per_channel else None
    return x - train.mean(axis=axes, keepdims=True).astype(x.dtype)


@mistake("center_images", "integer-result", INTEGER_RESULT)
def images_integer_result(train: np.ndarray, x: np.ndarray, per_channel: bool) -> np.ndarray:
    axes = (0, 2, 3) if per_channel else None
    result = np.zeros_like(x)
    result[:] = x - train.mean(axis=axes, keepdims=True)
    return result


@mistake("covariance", "n-minus-one", N_MINUS_ONE)
def covariance_n_minus_one(x: np.ndarray) -> np.ndarray:
    centred = x - x.mean(axis=0)
    return centred.T @ centred / (len(x) - 1)


@mistake(
    "covariance",
    "not-centred",
    "You average the products of the raw features. A covariance is about departures from the "
    "mean, so centre first.",
)
def covariance_not_centred(x: np.ndarray) -> np.ndarray:
    return x.T.astype(float) @ x / len(x)


@mistake(
    "covariance",
    "not-averaged",
    "You sum the products over the samples. A covariance is their mean.",
)
def covariance_not_averaged(x: np.ndarray) -> np.ndarray:
    centred = x - x.mean(axis=0)
    return centred.T @ centred


@mistake(
    "covariance",
    "between-samples",
    "Your matrix is (N, N): it compares samples with samples. It should compare features with "
    "features.",
)
def covariance_between_samples(x: np.ndarray) -> np.ndarray:
    centred = x - x.mean(axis=0)
    return centred @ centred.T / len(x)


@mistake(
    "covariance",
    "divides-by-features",
    "You divide by D, the number of features. The mean is over the N samples.",
)
def covariance_divides_by_features(x: np.ndarray) -> np.ndarray:
    centred = x - x.mean(axis=0)
    return centred.T @ centred / x.shape[1]


@mistake(
    "covariance",
    "one-mean-for-all",
    "You centre with one mean of the whole table. Each feature has its own.",
)
def covariance_one_mean_for_all(x: np.ndarray) -> np.ndarray:
    centred = x - x.mean()
    return centred.T @ centred / len(x)


@mistake(
    "covariance",
    "wraps-around",
    "You multiply uint8 values with each other, and their products wrap around at 256. Work in "
    "floats.",
)
def covariance_wraps_around(x: np.ndarray) -> np.ndarray:
    mean = x.mean(axis=0)
    return x.T @ x / len(x) - np.outer(mean, mean)


@mistake(
    "condition_number",
    "upside-down",
    "You divide the smallest eigenvalue by the largest. A condition number is at least 1.",
)
def condition_upside_down(x: np.ndarray) -> float:
    variances = np.linalg.eigvalsh(np.cov(x.T, bias=True))
    return variances[0] / variances[-1]


@mistake(
    "condition_number",
    "ratio-of-stds",
    "You have the square root of the answer. The singular values of the centred data are"
    " proportional to standard deviations; the eigenvalues of the covariance are variances.",
)
def condition_ratio_of_stds(x: np.ndarray) -> float:
    return np.linalg.cond(x - x.mean(axis=0))


@mistake(
    "condition_number",
    "of-the-raw-data",
    "You measure the matrix `x` itself. It is the covariance of `x` whose eigenvalues count.",
)
def condition_of_the_raw_data(x: np.ndarray) -> float:
    return np.linalg.cond(x)


@mistake(
    "condition_number",
    "not-centred",
    "Your matrix is made from features that still have their means. A covariance is of the "
    "centred features.",
)
def condition_not_centred(x: np.ndarray) -> float:
    return np.linalg.cond(x.T.astype(float) @ x / len(x))


@mistake(
    "condition_number",
    "diagonal-only",
    "You compare the features' own variances, the diagonal of the covariance. That misses the"
    " correlations, which the eigenvalues include.",
)
def condition_diagonal_only(x: np.ndarray) -> float:
    variances = x.var(axis=0)
    return variances.max() / variances.min()


@mistake(
    "condition_number",
    "of-the-correlation",
    "You measure the correlation matrix, which standardises the features first. Use the "
    "covariance.",
)
def condition_of_the_correlation(x: np.ndarray) -> float:
    return np.linalg.cond(np.corrcoef(x.T))


@mistake(
    "condition_number",
    "adds-eps",
    "You add a small number to the smallest eigenvalue, which may itself be tiny. It is never 0 "
    "here, so it needs no guard.",
)
def condition_adds_eps(x: np.ndarray) -> float:
    variances = np.linalg.eigvalsh(np.cov(x.T, bias=True))
    return variances[-1] / (variances[0] + 1e-8)


@mistake("decorrelate", "smallest-first", SMALLEST_FIRST)
def decorrelate_smallest_first(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    _, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    return (x - train.mean(axis=0)) @ directions


@mistake("decorrelate", "unsorted", UNSORTED)
def decorrelate_unsorted(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    _, directions = np.linalg.eig(np.cov(train.T, bias=True))
    return (x - train.mean(axis=0)) @ directions.real


@mistake(
    "decorrelate",
    "reverses-rows",
    "You reverse the rows of the matrix of eigenvectors, which scrambles each of them. The "
    "eigenvectors are its columns.",
)
def decorrelate_reverses_rows(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    _, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    return (x - train.mean(axis=0)) @ directions[::-1]


@mistake("decorrelate", "transposed", TRANSPOSED)
def decorrelate_transposed(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    _, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    return (x - train.mean(axis=0)) @ directions[:, ::-1].T


@mistake(
    "decorrelate",
    "svd-not-transposed",
    "The last matrix that `svd` returns holds the directions as its rows, and you project onto "
    "its columns.",
)
def decorrelate_svd_not_transposed(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    _, _, rows = np.linalg.svd(train - train.mean(axis=0), full_matrices=False)
    return (x - train.mean(axis=0)) @ rows


@mistake("decorrelate", "not-centred", NOT_CENTRED)
def decorrelate_not_centred(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    _, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    return x @ directions[:, ::-1]


@mistake(
    "decorrelate",
    "axes-of-uncentred-data",
    "You find the eigenvectors without centring `train`, so the first one points at the mean and "
    "not along the cloud.",
)
def decorrelate_axes_of_uncentred_data(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    _, directions = np.linalg.eigh(train.T.astype(float) @ train / len(train))
    return (x - train.mean(axis=0)) @ directions[:, ::-1]


@mistake(
    "decorrelate",
    "mean-from-x",
    "Your directions come from `train`, but your mean from `x`. Both come from `train`.",
)
def decorrelate_mean_from_x(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    _, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    return (x - x.mean(axis=0)) @ directions[:, ::-1]


@mistake("decorrelate", "statistics-from-x", FROM_X)
def decorrelate_statistics_from_x(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    centred = x - x.mean(axis=0)
    _, directions = np.linalg.eigh(centred.T @ centred / len(x))
    return centred @ directions[:, ::-1]


@mistake("decorrelate", "returns-train", RETURNS_TRAIN)
def decorrelate_returns_train(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    _, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    return (train - train.mean(axis=0)) @ directions[:, ::-1]


@mistake(
    "decorrelate",
    "also-rescales",
    "You also rescale the columns, which is whitening. A rotation alone leaves each with its "
    "eigenvalue as its variance.",
)
def decorrelate_also_rescales(train: np.ndarray, x: np.ndarray) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    return ((x - train.mean(axis=0)) @ directions / np.sqrt(variances + 1e-5))[:, ::-1]


@mistake("whiten", "divides-by-variance", NO_ROOT, ruins=("descend_in_ten_steps",))
def whiten_divides_by_variance(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    white = (x - train.mean(axis=0)) @ directions / (variances + eps)
    return white[:, ::-1]


@mistake("whiten", "n-minus-one", N_MINUS_ONE)
def whiten_n_minus_one(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T))
    white = (x - train.mean(axis=0)) @ directions / np.sqrt(variances + eps)
    return white[:, ::-1]


@mistake("whiten", "not-averaged", SUMMED, ruins=("descend_in_ten_steps",))
def whiten_not_averaged(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(len(train) * np.cov(train.T, bias=True))
    white = (x - train.mean(axis=0)) @ directions / np.sqrt(variances + eps)
    return white[:, ::-1]


@mistake("whiten", "eps-outside-root", EPS_OUTSIDE)
def whiten_eps_outside_root(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    white = (x - train.mean(axis=0)) @ directions / (np.sqrt(np.abs(variances)) + eps)
    return white[:, ::-1]


@mistake("whiten", "fixed-eps", EPS_FIXED)
def whiten_fixed_eps(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    white = (x - train.mean(axis=0)) @ directions / np.sqrt(variances + 1e-5)
    return white[:, ::-1]


@mistake("whiten", "no-eps", NO_EPS)
def whiten_no_eps(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    white = (x - train.mean(axis=0)) @ directions / np.sqrt(variances)
    return white[:, ::-1]


@mistake("whiten", "not-centred", NOT_CENTRED, ruins=("descend_in_ten_steps",))
def whiten_not_centred(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    white = x @ directions / np.sqrt(variances + eps)
    return white[:, ::-1]


@mistake("whiten", "statistics-from-x", FROM_X)
def whiten_statistics_from_x(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    centred = x - x.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(x))
    white = centred @ directions / np.sqrt(variances + eps)
    return white[:, ::-1]


@mistake("whiten", "smallest-first", SMALLEST_FIRST)
def whiten_smallest_first(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    return (x - train.mean(axis=0)) @ directions / np.sqrt(variances + eps)


@mistake("whiten", "unsorted", UNSORTED)
def whiten_unsorted(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eig(np.cov(train.T, bias=True))
    return ((x - train.mean(axis=0)) @ directions / np.sqrt(variances + eps)).real


@mistake(
    "whiten",
    "mismatched-order",
    "Your directions and your eigenvalues are in opposite orders, so the widest direction is "
    "divided by the smallest spread. Reorder both together.",
    ruins=("descend_in_ten_steps",),
)
def whiten_mismatched_order(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    return (x - train.mean(axis=0)) @ directions[:, ::-1] / np.sqrt(variances + eps)


@mistake(
    "whiten",
    "variances-of-x",
    "You scale by the spread of the rotated `x`. The eigenvalues are variances of `train`.",
)
def whiten_variances_of_x(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    _, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    rotated = (x - train.mean(axis=0)) @ directions[:, ::-1]
    return rotated / np.sqrt(rotated.var(axis=0) + eps)


@mistake(
    "whiten",
    "not-rotated",
    "You scale each feature but never rotate, so the correlations remain. That is standardising.",
    ruins=("descend_in_ten_steps",),
)
def whiten_not_rotated(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    return (x - train.mean(axis=0)) / np.sqrt(train.var(axis=0) + eps)


@mistake(
    "whiten",
    "rotates-back",
    "You rotate back to the original axes, which is ZCA whitening. Here the result stays on the "
    "eigenvectors.",
)
def whiten_rotates_back(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    return (x - train.mean(axis=0)) @ directions / np.sqrt(variances + eps) @ directions.T


@mistake(
    "whiten",
    "singular-values-as-variances",
    "You use the singular values of the centred data as eigenvalues. An eigenvalue of the"
    " covariance is a singular value squared, over N.",
)
def whiten_singular_values_as_variances(
    train: np.ndarray, x: np.ndarray, eps: float = 1e-5
) -> np.ndarray:
    _, singular, rows = np.linalg.svd(train - train.mean(axis=0), full_matrices=False)
    return (x - train.mean(axis=0)) @ rows.T / np.sqrt(singular + eps)


@mistake("zca_whiten", "divides-by-variance", NO_ROOT)
def zca_divides_by_variance(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    white = (x - train.mean(axis=0)) @ directions / (variances + eps)
    return white @ directions.T


@mistake("zca_whiten", "n-minus-one", N_MINUS_ONE)
def zca_n_minus_one(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T))
    white = (x - train.mean(axis=0)) @ directions / np.sqrt(variances + eps)
    return white @ directions.T


@mistake("zca_whiten", "not-averaged", SUMMED)
def zca_not_averaged(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(len(train) * np.cov(train.T, bias=True))
    white = (x - train.mean(axis=0)) @ directions / np.sqrt(variances + eps)
    return white @ directions.T


@mistake("zca_whiten", "eps-outside-root", EPS_OUTSIDE)
def zca_eps_outside_root(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    white = (x - train.mean(axis=0)) @ directions / (np.sqrt(np.abs(variances)) + eps)
    return white @ directions.T


@mistake("zca_whiten", "fixed-eps", EPS_FIXED)
def zca_fixed_eps(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    white = (x - train.mean(axis=0)) @ directions / np.sqrt(variances + 1e-5)
    return white @ directions.T


@mistake("zca_whiten", "no-eps", NO_EPS)
def zca_no_eps(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    white = (x - train.mean(axis=0)) @ directions / np.sqrt(variances)
    return white @ directions.T


@mistake("zca_whiten", "not-centred", NOT_CENTRED)
def zca_not_centred(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    white = x @ directions / np.sqrt(variances + eps)
    return white @ directions.T


@mistake("zca_whiten", "statistics-from-x", FROM_X)
def zca_statistics_from_x(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    centred = x - x.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(x))
    white = centred @ directions / np.sqrt(variances + eps)
    return white @ directions.T


@mistake(
    "zca_whiten",
    "not-rotated-back",
    "Your result is white, but still on the eigenvectors' axes. Undo the rotation.",
)
def zca_not_rotated_back(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    return ((x - train.mean(axis=0)) @ directions / np.sqrt(variances + eps))[:, ::-1]


@mistake(
    "zca_whiten",
    "rotates-twice",
    "You apply the same rotation a second time. A rotation is undone by its transpose.",
)
def zca_rotates_twice(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    return (x - train.mean(axis=0)) @ directions / np.sqrt(variances + eps) @ directions


@mistake(
    "zca_whiten",
    "mismatched-order",
    "You rotate forward with the eigenvectors in one order and back with them in the other. Use "
    "the same matrix both ways.",
)
def zca_mismatched_order(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    white = (x - train.mean(axis=0)) @ directions / np.sqrt(variances + eps)
    return white[:, ::-1] @ directions.T


@mistake(
    "zca_whiten",
    "adds-mean-back",
    "You add the mean back at the end. The result should stay centred.",
)
def zca_adds_mean_back(train: np.ndarray, x: np.ndarray, eps: float = 1e-5) -> np.ndarray:
    variances, directions = np.linalg.eigh(np.cov(train.T, bias=True))
    white = (x - train.mean(axis=0)) @ directions / np.sqrt(variances + eps)
    return white @ directions.T + train.mean(axis=0)
