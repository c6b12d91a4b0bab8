"""centroid and clustering, against NumPy and scikit-learn."""

import resource

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.neighbors import NearestCentroid

from library import assert_outputs, assert_refused, assert_rivals, assert_shared_program


def test_the_shared_program(qlathe, shared):
    assert_shared_program(qlathe, shared, "centroid")


@pytest.mark.parametrize("shape", [(7, 3), (1, 5), (6, 1)])
def test_distance_and_centre(qlathe, program, shape):
    rng = np.random.default_rng(shape)
    samples, x = rng.normal(size=shape), rng.normal(size=shape[1])
    samples[1:2] = 0
    text = """
        import centroid
        output distance = centroid.distance(x, samples, 0.05, 0.999)
        output from_origin = centroid.distance(0 * x, samples, 0.05, 0.999)
        output centre = centroid.centre(samples, 0.05, 0.999)
    """
    centre = samples.mean(axis=0)
    expected = {
        "distance": np.linalg.norm(x - centre),
        "from_origin": np.linalg.norm(centre),
        "centre": centre,
    }
    path = program(text, x=x, samples=samples)
    assert_outputs(qlathe, path, expected, 0.05)
    assert_rivals(qlathe, path, expected, 0.05)


def test_assignment_on_iris(qlathe, program):
    x, species = load_iris(return_X_y=True)
    rows = [3, 60, 140]
    text = f"""
        import centroid
        output labels = map(lambda i: centroid.assign(x[i], x, y, 0.1, 0.999), {rows})
    """
    expected = NearestCentroid().fit(x, species * 10).predict(x[rows])
    assert_outputs(qlathe, program(text, x=x, y=species * 10), {"labels": expected})


def test_assignment_to_named_classes(qlathe, program):
    text = (
        'import centroid\noutput y = centroid.assign(2.2, [0, 2, 5, 1], ["c", "a", "b", "c"], 0.1)'
    )
    assert qlathe.json("run", program(text))["outputs"]["y"]["value"] == "a"


@pytest.mark.parametrize("shape", [(5, 3), (2, 1), (1, 4)])
def test_the_distances_of_several_points(qlathe, program, shape):
    rng = np.random.default_rng(shape)
    points, samples = rng.normal(size=shape), rng.normal(size=(3, shape[1]))
    points[1:2] = 0
    text = """
        import centroid
        output d = estimate_norm(centroid.offsets(points, samples), 0.05, 0.999, axis = 0)
    """
    expected = {"d": np.linalg.norm(points - samples.mean(axis=0), axis=1)}
    assert_outputs(qlathe, program(text, points=points, samples=samples), expected, 0.05)


def test_sampling_takes_the_square_of_the_precision(qlathe, program):
    x = load_iris().data
    text = """
        import centroid
        output coarse = centroid.distance(x[120], x[0:50], 0.2)
        output fine = centroid.distance(x[120], x[0:50], 0.025)
    """
    rivals = qlathe.json("count", program(text, x=x), "--classical")["rivals"]
    coarse, fine = (rival["queries"] for rival in rivals if "sample" in rival["name"])
    assert 64 / 5 < fine / coarse < 64 * 5


def test_kmeans_finds_lloyds_clusters(qlathe, program):
    x = load_iris().data[::10]
    text = "import clustering\noutput labels = clustering.kmeans(x, 3, 0.02, start = [0, 1, 14])"
    expected = KMeans(3, init=x[[0, 1, 14]], n_init=1, tol=0).fit(x).labels_
    assert_outputs(qlathe, program(text, x=x), {"labels": expected})
    assert_rivals(qlathe, program(text, x=x), {"labels": expected}, 0)


@pytest.mark.parametrize(("seed", "count"), [(0, 20), (1, 67)])
def test_kmeans_leaves_no_row_much_nearer_another_centre(qlathe, program, seed, count):
    x = np.random.default_rng(seed).normal(size=(count, 2))
    x[1] = x[0]
    text = f"""
        import clustering
        output labels = clustering.kmeans(x, 3, 0.2, seed = {seed})
    """
    labels = np.array(qlathe.json("run", program(text, x=x))["outputs"]["labels"]["value"])
    centres = np.array([x[labels == c].mean(axis=0) for c in range(3)])
    distances = np.linalg.norm(x[:, None] - centres, axis=2)
    assert np.all(distances[range(count), labels.astype(int)] <= distances.min(axis=1) + 0.2)


def test_rows_share_their_circuits(qlathe, program):
    x = np.random.default_rng(2).normal(size=(512, 1))
    path = program("import clustering\noutput labels = clustering.kmeans(x, 1, 1)", x=x)
    assert len(qlathe.json("count", path)["circuits"]) == 16 + 1


def test_more_files_are_written_than_may_be_open(qlathe, program, tmp_path):
    path = program("output n = map(lambda i: estimate_norm(basis(0, 2) * (1 + i), 90), range(130))")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (100, limits[1]))
    try:
        qlathe("compile", path, "-o", f"{tmp_path}/out/")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert {file.name for file in (tmp_path / "out").iterdir()} == {
        f"n_{i}.qasm" for i in range(130)
    }


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("centroid.distance([1, 2], [[1, 2, 3]], 0.1)", "`x` has 2 entries, but there are 3"),
        ("centroid.distance([1], [[1], [nan]], 0.1)", "row 1, column 0"),
        ("centroid.distance([1], [[1]], 0)", "`within` must be a positive number"),
        ("clustering.kmeans([[1], [2]], 3, 0.1)", "`k` must be a whole number from 1 to 2"),
    ],
)
def test_bad_input(qlathe, program, call, cause):
    assert_refused(qlathe, program(f"import centroid\nimport clustering\noutput y = {call}"), cause)
