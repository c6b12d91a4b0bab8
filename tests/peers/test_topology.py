"""The module topology, simulated from its gates, against ranks in NumPy and against GUDHI."""

import gzip
import itertools
import json
from xml.etree import ElementTree

import gudhi
import numpy as np
import pytest


def random_graph(n, density, seed):
    upper = np.triu(np.random.default_rng(seed).random((n, n)) < density, 1)
    return (upper | upper.T).astype(float)


def cliques(a, size):
    return [
        s
        for s in itertools.combinations(range(len(a)), size)
        if all(a[u, v] for u, v in itertools.combinations(s, 2))
    ]


def boundary(a, k):
    """From the simplices of dimension k to their faces."""
    faces = {s: i for i, s in enumerate(cliques(a, k))}
    simplices = cliques(a, k + 1)
    matrix = np.zeros((len(faces), len(simplices)))
    for column, s in enumerate(simplices):
        for j in range(k + 1 if k > 0 else 0):
            matrix[faces[s[:j] + s[j + 1 :]], column] = (-1) ** j
    return matrix


def rank(matrix):
    return np.linalg.matrix_rank(matrix) if matrix.size else 0


def persistent_betti(early, late, k):
    """The cycles of the early graph, less the boundaries of the late one that lie within it."""
    own = set(cliques(early, k + 1))
    outside = [i for i, s in enumerate(cliques(late, k + 1)) if s not in own]
    filling = boundary(late, k + 1)
    return len(own) - rank(boundary(early, k)) - rank(filling) + rank(filling[outside])


def betti(a, k):
    return persistent_betti(a, a, k)


@pytest.fixture
def outputs(qlathe, program):
    def run(text, *flags, **values):
        return qlathe.json("run", program("import topology\n" + text, **values), *flags)["outputs"]

    return run


def expect(output, truth, within):
    assert output["reference"] == pytest.approx(truth, abs=1e-8)
    assert abs(output["value"] - truth) <= within


@pytest.mark.parametrize("layout", ["list", "bits"])
@pytest.mark.parametrize(
    ("n", "density", "k", "seed"), [(9, 0.2, 0, 1), (10, 0.45, 1, 2), (9, 0.7, 2, 3)]
)
def test_betti_numbers_agree_with_ranks(outputs, layout, n, density, k, seed):
    a = random_graph(n, density, seed)
    call = f'topology.betti(graph(a), {k}, within = 0.4, confidence = 0.9999, layout = "{layout}")'
    result = outputs(f"output b = {call}", a=a)["b"]
    assert betti(a, k) > 0
    expect(result, betti(a, k), 0.4)
    assert result["within"] <= 0.4


@pytest.mark.parametrize(
    "choice",
    [
        'method = "qsvt", start = "plain", amplified = false',
        'method = "phase_estimation", start = "colouring", amplified = false',
        'start = "plain", amplified = true',
        'start = "colouring", amplified = true, layout = "bits"',
    ],
)
def test_every_way_gives_the_same_number(outputs, choice):
    a = random_graph(10, 0.45, 2)
    text = f"output b = topology.betti(graph(a), 1, within = 0.4, confidence = 0.9999, {choice})"
    expect(outputs(text, a=a)["b"], betti(a, 1), 0.4)


def test_a_limit_on_depth_gives_many_short_runs(qlathe, program):
    a = random_graph(10, 0.45, 2)
    text = "output b = topology.betti(graph(a), 1, 0.9, confidence = 0.999, amplified = false)"
    path = program("import topology\n" + text, a=a)
    limit = qlathe.json("count", path)["circuits"][0]["t_depth"] // 20
    (shallow,) = qlathe.json("count", path, "--max-depth", limit)["circuits"]
    assert shallow["t_depth"] <= limit
    assert shallow["repetitions"] > 1
    expect(qlathe.json("run", path, "--max-depth", limit)["outputs"]["b"], betti(a, 1), 0.9)


def test_normalised_and_relative(outputs):
    a = random_graph(10, 0.45, 2)
    holes, share = betti(a, 1), betti(a, 1) / len(cliques(a, 2))
    result = outputs(
        """let g = graph(a)
        output share = topology.betti(g, 1, within = 0.02, confidence = 0.9999, normalised = true)
        output fine = topology.betti(g, 1, relative = 0.05, confidence = 0.9999, normalised = true)
        output holes = topology.betti(g, 1, relative = 0.05, confidence = 0.9999)""",
        a=a,
    )
    expect(result["share"], share, 0.02)
    expect(result["fine"], share, 0.05 * share)
    expect(result["holes"], holes, 0.05 * holes)


@pytest.mark.parametrize(("k", "layout"), [(0, "list"), (1, "list"), (1, "bits")])
def test_persistent_betti_numbers_agree_with_ranks(outputs, k, layout):
    early = random_graph(9, 0.15 + 0.25 * k, 5)
    late = np.maximum(early, random_graph(9, 0.1, 6))
    truth = persistent_betti(early, late, k)
    assert 0 < truth < betti(early, k)
    text = f"""output b = topology.persistent_betti(graph(early), graph(late), {k}, within = 0.4,
                                                    confidence = 0.9999, layout = "{layout}")"""
    expect(outputs(text, early=early, late=late)["b"], truth, 0.4)


def index_of(members, n, layout):
    width = (n - 1).bit_length()
    return sum(1 << v if layout == "bits" else v << width * i for i, v in enumerate(members))


@pytest.mark.parametrize("layout", ["list", "bits"])
def test_boundary_and_membership_are_their_matrices(outputs, layout):
    a = random_graph(6, 0.75, 5)
    result = outputs(
        f"""let b = topology.boundary(graph(a), 2, "{layout}")
        let m = topology.membership(graph(a), 2, "{layout}")
        output on_simplices = entries(b @ m)
        output member = diag(entries(m))
        output boundary = circuit(b, 1e-4)
        output membership = circuit(m, 0)""",
        a=a,
    )
    edges, triangles = ([index_of(s, 6, layout) for s in cliques(a, size)] for size in (2, 3))
    matrix = np.array(result["on_simplices"]["value"])
    assert np.allclose(matrix[np.ix_(edges, triangles)], boundary(a, 2))
    assert np.abs(matrix).sum() == pytest.approx(3 * len(triangles))
    orders = itertools.chain.from_iterable(map(itertools.permutations, cliques(a, 3)))
    members = {index_of(order, 6, layout) for order in orders}
    assert set(np.flatnonzero(result["member"]["value"])) == members
    assert result["boundary"]["error"] <= 1e-4
    assert result["membership"]["error"] <= 1e-12


def gudhi_diagram(d, k):
    tree = gudhi.RipsComplex(distance_matrix=d).create_simplex_tree(max_dimension=k + 1)
    tree.compute_persistence(homology_coeff_field=11)
    return np.array(sorted(map(tuple, tree.persistence_intervals_in_dimension(k))))


def in_order(points):
    return np.array(sorted((birth, float(death)) for birth, death in points))


@pytest.mark.parametrize(("name", "first", "count", "k"), [("sphere", 9, 7, 1), ("o3", 0, 5, 0)])
def test_diagrams_agree_with_gudhi(outputs, shared, name, first, count, k):
    folder = shared / "corpus" / "data" / "ripser"
    part = f"{first}:{first + count}"
    sphere = folder / "sphere_3_192.lower_distance_matrix"
    source = {
        "sphere": f'read("{sphere}", triangle = true)[{part}, {part}]',
        "o3": f'topology.distances(read("{folder}/o3_1024.txt")[{part}, :])',
    }[name]
    result = outputs(
        f"output d = {source}\noutput points = topology.diagram(d, {k}, confidence = 0.999)"
    )
    wanted = gudhi_diagram(np.array(result["d"]["value"]), k)
    assert len(wanted) > 0
    assert np.allclose(in_order(result["points"]["value"]), wanted)
    assert 0.999 <= result["points"]["confidence"] < 1


def test_the_projective_plane_has_no_real_holes(outputs, shared):
    path = shared / "corpus" / "data" / "ripser" / "projective_plane.csv"
    result = outputs(
        f"""let g = topology.rips(read("{path}"), 1)
        output b = map(lambda k: topology.betti(g, k, 0.4, confidence = 0.9999), range(3))"""
    )
    assert np.round(result["b"]["value"]).tolist() == [1, 0, 0]


def test_the_shared_program(qlathe, shared):
    path = shared / "programs" / "betti.qla"
    wanted = json.loads((shared / "programs" / "expected.json").read_text())["betti"]["holes"]
    expect(qlathe.json("run", path)["outputs"]["holes"], wanted, 0.4)
    qlathe("verify", path)


def test_rivals(qlathe, program):
    a = random_graph(14, 0.5, 6)
    path = program("import topology\noutput b = topology.betti(graph(a), 1, within = 0.4)", a=a)
    rivals = qlathe.json("run", path, "--classical")["outputs"]["b"]["rivals"]
    assert [rival["value"] for rival in rivals] == [betti(a, 1)] * 2


def test_reduction_agrees_with_gudhi(outputs):
    points = np.random.default_rng(7).normal(size=(30, 4))
    d = np.linalg.norm(points[:, None] - points, axis=2)
    result = outputs(
        """let pairs = lambda k: persistence_pairs(graph(d), k, d)
        output b0 = pairs(0); output b1 = pairs(1); output b2 = pairs(2)""",
        d=d,
    )
    for k in range(3):
        assert np.allclose(in_order(result[f"b{k}"]["value"]), gudhi_diagram(d, k))


def test_a_plot_is_written_when_asked(qlathe, program, tmp_path):
    path = program("import topology\noutput picture = topology.plot([[0, 1], [0.5, inf]])")
    qlathe("run", path, "--save", f"picture={tmp_path / 'plot.svg'}")
    finite, lasting = ElementTree.parse(tmp_path / "plot.svg").findall(".//{*}circle")
    assert float(finite.get("cx")) < float(lasting.get("cx"))
    assert float(finite.get("cy")) > float(lasting.get("cy"))
    refused = qlathe.attempt("run", path, "--save", f"pictur={tmp_path / 'other.svg'}")
    assert refused.returncode == 2
    assert not (tmp_path / "other.svg").exists()


def test_a_changed_multipartite_graph(outputs):
    part = np.random.default_rng(9).permutation(12) % 3
    a = (part[:, None] != part).astype(float)
    for u, v in [(0, np.flatnonzero(a[0])[0]), np.flatnonzero(part == 1)[:2]]:
        a[u, v] = a[v, u] = 1 - a[u, v]
    text = "output b = topology.betti(graph(a), 2, relative = 0.05, confidence = 0.9999)"
    expect(outputs(text, a=a)["b"], betti(a, 2), 0.05 * betti(a, 2))


def test_the_multipartite_graph(qlathe, examples):
    path = examples / "topology_multipartite.qla"
    assert qlathe.json("count", path)["total"]["t_worst"] <= 4 * 5e6
    small = qlathe.json("run", path, "--set", "m=3", "--set", "k=3")
    expect(small["outputs"]["holes"], 8, 0.4)


def test_a_large_graph_is_counted_from_its_promises(qlathe, program):
    text = "output b = topology.betti(graph(a), 8, relative = 0.1, gap = 0.3, min_betti = 100)"
    report = qlathe.json("count", program("import topology\n" + text, a=random_graph(200, 0.7, 8)))
    assert report["total"]["t"] > 0
    assert any("gap = 0.3 is declared, and was not checked" in note for note in report["notes"])


def test_empty_complexes(outputs):
    result = outputs(
        """output none_at_all = topology.betti(graph(zeros([0, 0])), 0, within = 0.4)
        output one = topology.betti(graph([[0]]), 0, within = 0.4, confidence = 0.9999)
        output apart = topology.betti(graph(zeros([5, 5])), 0, within = 0.4, confidence = 0.9999)
        output no_edge = topology.betti(graph(zeros([5, 5])), 1, within = 0.4)
        output no_triangle = topology.betti(graph(ring), 2, within = 0.4, confidence = 0.9999)""",
        ring=np.roll(np.eye(5), 1, 0) + np.roll(np.eye(5), -1, 0),
    )
    assert [round(each["value"]) for each in result.values()] == [0, 1, 5, 0, 0]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("topology.rips([[0, 1], [2, 0]], 1)", "must be symmetric"),
        ("topology.rips([[0, 1, 2], [1, 0, 3]], 1)", "must be square"),
        ("topology.betti([[0, 1], [1, 0]], 0, 0.4)", "a graph is needed"),
        ("topology.betti(square, 1, within = 0.4, gap = 1.5)", "gap = 1.5 is false"),
        ("topology.betti(square, 1, relative = 0.1, min_betti = 2)", "min_betti = 2 is false"),
        ("topology.betti(square, 1)", "either `within` or `relative`"),
        ("topology.persistent_betti(square, graph(eye(4)), 0, 0.4)", "the later graph"),
        ("graph([[0, 1], [0, 0]])", "must be symmetric"),
    ],
)
def test_errors(qlathe, program, call, cause):
    square = "let square = subgraph(graph(1 - eye(2)), [0, 1, 0, 1])"
    text = f"import topology\n{square}\noutput b = {call}"
    result = qlathe.attempt("run", program(text))
    assert result.returncode == 2
    assert cause in result.stderr


PATH = [[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]


@pytest.mark.parametrize(
    "text",
    [
        b"2 1\n2 3\n7\n",
        b"# a note\r\n1\t2\r\n2\t1\r\n3\t2\r\n7\t7\r\n",
        b"\xef\xbb\xbfid;Target;Source\n0;2;1\n1;2;3\n2;7;7\n",
        b"left right\n1.0e+00 2.0e+00 0.5\n2 3 {'weight': 1, 'a': 2}\n7 7",
        b'from,to\nAnn Lee,"Roy, Jr"\n"Roy, Jr",Eve\nZoe,\n',
        b"%%MatrixMarket matrix coordinate real general\n4 4 4\n1 2 1\n3 2 5\n4 4 1\n1 4 0\n",
        gzip.compress(b"1,2\n2,3\n7,7\n"),
    ],
)
def test_read_graph(outputs, tmp_path, text):
    (tmp_path / "edges").write_bytes(text)
    assert outputs('output a = adjacency(read_graph("edges"))')["a"]["value"] == PATH


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1 1\n1 0 1\n1 1 0\n", "graph(read(path))"),
        ("1\t2\n#REF!\t3\n3\t4\n4\t5\n", "'#REF!' is not"),
        ("1\t2\n\t3\n3\t4\n", "first end of this edge is missing"),
        ("0.5 1.5\n2.5 1\n", "is a fraction"),
        ("1 2\n2 3\n3 4\n4 5\n5 6x\n", "'6x' is not"),
        ("person,friend\na,b\nb,c\nc,a\n", "could be a header"),
    ],
)
def test_read_graph_refuses(qlathe, program, tmp_path, text, cause):
    (tmp_path / "edges").write_text(text)
    result = qlathe.attempt("run", program('output n = len(read_graph("edges"))'))
    assert result.returncode == 2
    assert cause in result.stderr
