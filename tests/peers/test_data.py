"""`read` against NumPy, SciPy and the csv module."""

import csv
import gzip
import itertools

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from classical import assert_same, evaluate

RANDOM = np.random.default_rng(1)


def check(qlathe, folder, cases):
    """`cases` maps the arguments of `read` to the array that they must give, to the last bit."""
    results = evaluate(qlathe, folder, [f"read({arguments})" for arguments in cases])
    for (arguments, expected), got in zip(cases.items(), results, strict=True):
        assert_same(got, expected, arguments, tolerance=0)


def test_npy(qlathe, tmp_path):
    values = RANDOM.uniform(0, 100, size=(2, 3, 4))
    cases = {}
    types = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
    for i, (code, order, layout) in enumerate(itertools.product(types, "<>", "CF")):
        x = {"u": values, "c": values - 1j * values[::-1]}.get(code[0], values - 50)
        cases[f"'{i}.npy'"] = x.astype(order + code, order=layout)
    cases["'scalar.npy'"] = np.array(2.5)
    cases["'tiny.npy'"] = np.array([6e-8, 3e-5, 0, 65504], dtype=np.float16)
    for name, x in cases.items():
        np.save(tmp_path / name.strip("'"), x)
    for major in (2, 3):
        with gzip.open(tmp_path / f"v{major}.npy.gz", "wb") as file:
            np.lib.format.write_array(file, values[0, :, :1], version=(major, 0))
        cases[f"'v{major}.npy.gz'"] = values[0, :, 0]
    check(qlathe, tmp_path, cases)


def test_matrix_market(qlathe, tmp_path):
    real = RANDOM.normal(size=(5, 5)) * (RANDOM.random((5, 5)) < 0.6)
    cases = {}
    for i, x in enumerate((real, real + 1j * real[::-1], (9 * real).astype(int))):
        forms = {"general": x[:, :3], "symmetric": x + x.T, "skew-symmetric": x - x.T}
        if np.iscomplexobj(x):
            forms["hermitian"] = x + x.conj().T
        for (symmetry, matrix), store in itertools.product(
            forms.items(), (np.array, scipy.sparse.coo_array)
        ):
            name = f"{i}-{symmetry}-{store.__name__}.mtx"
            scipy.io.mmwrite(tmp_path / name, store(matrix), symmetry=symmetry)
            cases[f"'{name}'"] = matrix
    scipy.io.mmwrite(tmp_path / "column.mtx", scipy.sparse.coo_array(real[:, :1]))
    cases["'column.mtx'"] = real[:, 0]
    check(qlathe, tmp_path, cases)


def test_savetxt(qlathe, tmp_path):
    x = RANDOM.normal(size=(7, 3)) * 10.0 ** RANDOM.integers(-200, 200, size=(7, 3))
    cases = {}
    for i, (values, delimiter, header, suffix) in enumerate(
        itertools.product((x, x[0], x + 1j * x[::-1]), ",; \t", ("", "a note"), ("txt", "gz"))
    ):
        np.savetxt(tmp_path / f"{i}.{suffix}", values, delimiter=delimiter, header=header)
        cases[f"'{i}.{suffix}'"] = values
    check(qlathe, tmp_path, cases)


def test_a_long_file(qlathe, tmp_path):
    x = RANDOM.normal(size=(30000, 7))
    np.savetxt(tmp_path / "x.csv", x, delimiter=",")
    np.save(tmp_path / "x.npy", x)
    assert evaluate(qlathe, tmp_path, ["sum(read('x.csv') == read('x.npy'))"]) == [x.size]


def test_numbers_of_every_length_are_rounded_as_python_rounds_them(qlathe, tmp_path):
    def digits(most):
        return "".join(map(str, RANDOM.integers(10, size=RANDOM.integers(most + 1))))

    words = ["9007199254740993.0", "9.007199254740993e15", "4.9e-324", "2.4703282292062327e-324"]
    words += ["1.7976931348623157e308", "1.8e308", "0e999", "1e0023", "1e23", "99999999.9999999"]
    while len(words) < 20000:
        word = ["", "-"][len(words) % 2] + digits(10) + ["", ".", "."][len(words) % 3] + digits(18)
        exponent = RANDOM.integers(-330, 330)
        if word.strip("-."):
            words.append(word + ["", "", f"e{exponent}", f"E{exponent // 9:+03}"][exponent % 4])
    (tmp_path / "x").write_text("\n".join(words))
    np.save(tmp_path / "x.npy", [float(word) for word in words])
    assert evaluate(qlathe, tmp_path, ["sum(read('x') == read('x.npy'))"]) == [len(words)]


def european(x):
    return repr(x).replace(".", ",")


LONG_FORMS = {
    "bom and crlf": ("\ufeffTitle\r\n\r\na,b,c\r\n", lambda a, b, c: f"{a},{b},{c}\r\n"),
    "cr": ("a,b,c\r", lambda a, b, c: f"{a},{b},{c}\r"),
    "decimal commas": ("a;b;c\n", lambda *row: ";".join(map(european, row)) + "\n"),
    "quoted commas": ("a,b,c\n", lambda *row: ",".join(f'"{european(x)}"' for x in row) + "\n"),
    "margins": (",a,b,c,,\n", lambda a, b, c: f", {a}, {b} ,{c},,\n,,,,,\n"),
    "aligned": ("  a  b  c\n", lambda a, b, c: f"{a:26} \t{b:26} {c:26}  \n"),
    "fortran": (
        "a b c\n",
        lambda *row: " ".join(f"{x:.17E}" for x in row).replace("E", "D") + "\n",
    ),
    "text": ("who\tc\tb\ta\n", lambda a, b, c: f"Ann Lee\t{c}\t{b}\t{a}\n"),
    "quoted text": ('"",a,b,"c",note\n', lambda a, b, c: f'"x, y",{a},{b},{c},"a ""b"""\n'),
    "lines in a cell": ("a,note,b,c\n", lambda a, b, c: f'{a},"1,2\n# 3\n\n4,5",{b},{c}\n'),
}


@pytest.mark.parametrize("form", LONG_FORMS)
def test_each_form_of_a_file_that_threads_share(qlathe, tmp_path, form):
    x = RANDOM.normal(size=(15000, 3))
    header, line = LONG_FORMS[form]
    (tmp_path / "x").write_bytes((header + "".join(line(*row) for row in x.tolist())).encode())
    np.save(tmp_path / "x.npy", x)
    same = "sum(read('x', columns = ['a', 'b', 'c']) == read('x.npy'))"
    assert evaluate(qlathe, tmp_path, [same]) == [x.size]


@pytest.mark.parametrize(
    ("top", "last", "expected"),
    [
        ("1\t2\t\n", "3\t4\t5\n", [3, 4, 5]),
        (";1;2\n", "3;4;5\n", [3, 4, 5]),
        ("1.234;2\n", "0,5;2.000\n", [0.5, 2000]),
        ("1,234\t2\n", "0.5\t2,000\n", [0.5, 2000]),
        ("1.5,2\n", "1e-999,None\n", [0, np.nan]),
    ],
)
def test_the_last_row_of_a_long_file_counts_as_the_first_does(
    qlathe, tmp_path, top, last, expected
):
    (tmp_path / "x").write_text(top * 100000 + last)
    assert_same(evaluate(qlathe, tmp_path, ["read('x')[-1]"])[0], expected, last)


@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
@pytest.mark.parametrize("store", [np.array, scipy.sparse.coo_array])
def test_a_long_matrix_market_file(qlathe, tmp_path, symmetry, store):
    x = RANDOM.normal(size=(260, 260)) * (RANDOM.random((260, 260)) < 0.8)
    x = {"general": x[:, :199], "symmetric": x + x.T, "skew-symmetric": x - x.T}[symmetry]
    scipy.io.mmwrite(tmp_path / "x.mtx", store(x), symmetry=symmetry)
    np.save(tmp_path / "x.npy", x)
    assert evaluate(qlathe, tmp_path, ["sum(read('x.mtx') == read('x.npy'))"]) == [x.size]


def test_entries_in_any_order_add_up(qlathe, tmp_path):
    positions = (RANDOM.random((2, 300000)) ** 3 * [[700], [900]]).astype(int)
    x = scipy.sparse.coo_array((RANDOM.integers(-3, 4, 300000), positions), (700, 900))
    scipy.io.mmwrite(tmp_path / "x.mtx", x)
    np.save(tmp_path / "x.npy", x.toarray())
    same = ["sum(read('x.mtx') == read('x.npy'))", "sum(read('x.mtx').T == read('x.npy').T)"]
    assert evaluate(qlathe, tmp_path, same) == [700 * 900] * 2


def test_a_symmetric_file_that_changes_sides_far_down(qlathe, program, tmp_path):
    lines = ["2 1 1"] * 100000 + ["1 1 1"] * 100000 + ["1 2 1"]
    banner = f"%%MatrixMarket matrix coordinate real symmetric\n2 2 {len(lines)}\n"
    (tmp_path / "x").write_text(banner + "\n".join(lines))
    result = qlathe.attempt("run", program("output y = read('x')"))
    assert "x:200003:" in result.stderr and "both sides" in result.stderr


def test_corpus(qlathe, tmp_path, shared):
    folder = shared / "corpus" / "data"
    cases = {}

    def expect(name, values, options=""):
        cases[f"'{folder / name}'{options}"] = values

    for name in ("graphs/karate.mtx", "matrices/LFAT5.mtx", "matrices/west0067.mtx"):
        expect(name, scipy.io.mmread(folder / name, spmatrix=False).toarray())
    for name in (
        "graphs/karate.edges",
        "ripser/o3_1024.txt",
        "sklearn/diabetes_data_raw.csv.gz",
        "sklearn/diabetes_target.csv.gz",
    ):
        expect(name, np.loadtxt(folder / name))
    for name, skip, options in (
        ("ripser/projective_plane.csv", 0, ""),
        ("sklearn/iris.csv", 1, ", skip = 1"),
        ("sklearn/breast_cancer.csv", 1, ", skip = 1"),
        ("statsmodels/co2.csv", 1, ""),
        ("statsmodels/longley.csv", 1, ""),
    ):
        expect(name, np.genfromtxt(folder / name, delimiter=",", skip_header=skip), options)

    name = "penguins/penguins.csv"
    columns = ["year", "body_mass_g", "bill_length_mm", "bill_depth_mm", "flipper_length_mm"]
    rows = csv.DictReader((folder / name).read_text().splitlines())
    table = [[float(row[column].replace("NA", "nan")) for column in columns] for row in rows]
    expect(name, table, f", columns = {columns}")

    name = "ripser/sphere_3_192.lower_distance_matrix"
    lower = np.zeros((192, 192))
    words = (folder / name).read_text().replace(",", " ").split()
    lower[np.tril_indices(192, -1)] = [float(word) for word in words]
    expect(name, lower + lower.T, ", triangle = true")

    check(qlathe, tmp_path, cases)
    assert {path for path in folder.rglob("*") if path.is_file()} == {
        folder / arguments.split("'")[1] for arguments in cases
    }


def test_corpus_graphs(qlathe, tmp_path, shared):
    paths = sorted((shared / "corpus" / "data" / "graphs").iterdir())
    graphs = evaluate(qlathe, tmp_path, [f"adjacency(read_graph('{path}'))" for path in paths])
    for path, got in zip(paths, graphs, strict=True):
        assert_same(got, nx.to_numpy_array(nx.karate_club_graph(), weight=None), path.name)
