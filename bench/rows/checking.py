from functools import partial
from typing import Any

from rows import UNDECIDED, Ours, Peer, Trial, Workshop, job, request
from rows.compiling import tzap_peer
from rows.inputs import adders, regression, size_of, t_gates_in


def has_passed(ours: Any) -> bool:
    return bool(ours["passed"])


@job("`verify`", "Two circuits", 1, 12)
def compare(shop: Workshop, count: int) -> Trial:
    """Adders in Clifford+T against what tzap makes of them. MQT QCEC gets the better of its
    decision diagrams and its ZX calculus, with 5 s for each, and PyZX only the small input. qlathe
    proves them equal or, where its sum over paths stops short, tests them on many inputs. A peer
    that decides must agree."""
    import pyzx
    import tzap
    from mqt import qcec

    text = adders(shop, count, 8)
    first = shop.write("first.qasm", text)
    second = shop.write("second.qasm", tzap.optimize_qasm(text, level="O1").qasm)

    def with_qcec(zx: bool) -> Any:
        checkers = {"run_zx_checker": zx, "run_alternating_checker": not zx}
        found = qcec.verify(
            str(first),
            str(second),
            parallel=False,
            timeout=5,
            run_simulation_checker=False,
            **checkers,
        )
        unknown = found.equivalence.name in ("no_information", "probably_not_equivalent")
        return UNDECIDED if unknown else found.considered_equivalent()

    def with_pyzx() -> Any:
        return pyzx.Circuit.load(str(first)).verify_equality(pyzx.Circuit.load(str(second)))

    def agrees(_ours: Any, equal: bool) -> bool:
        return equal

    peers = [Peer("MQT QCEC", [partial(with_qcec, zx) for zx in (True, False)], agrees)]
    if count == 1:
        peers.append(Peer("PyZX", [with_pyzx], agrees))
    return Trial(size_of(text), request("verify", first, second), peers, has_passed)


@job("`verify`", "Every pass on a regression", 4, 32)
def verify_passes(shop: Workshop, rows: int) -> Trial:
    """Simulates the circuit after each pass. No peer does that. Every check must pass."""
    ours = request("verify", regression(shop, rows)[0])
    return Trial(f"{rows} rows", ours, is_right=has_passed)


@job("`opt`", "Folding phases", 2, 2000)
def fold(shop: Workshop, count: int) -> Trial:
    """The passes `cancel`, `fold` and `merge` on adders, printed as IR, beside tzap at `O1`. qlathe
    must leave no more T gates."""
    text = adders(shop, count, 16)
    source = shop.write("in.qasm", text)
    words: list[object] = ["opt", source, "--passes", "cancel,fold,merge", "--threads", 1]
    return Trial(size_of(text), Ours(words), [tzap_peer(source, t_gates_in)])
