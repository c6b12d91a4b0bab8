from rows import Ours, Trial, Workshop, job, request


@job("Starting", "`completion bash`", 1, words=["completion", "bash"], wanted="complete")
@job("Starting", "`--help`", 1, words=["--help"], wanted="compile")
@job("Starting", "`--version`", 1, words=["--version"], wanted="qlathe")
def no_input(_shop: Workshop, _size: int, words: list[object], wanted: str) -> Trial:
    """The least that a command takes. The target is 20 ms."""
    return Trial("None", Ours(words), is_right=lambda text: wanted in text)


@job("Starting", "`run` of a classical program", 1)
def one_line(shop: Workshop, _size: int) -> Trial:
    """It also starts the parser and the evaluator."""
    number = shop.draws.randrange(1000)
    return Trial(
        "One line",
        request("run", shop.program(f"output square = {number}**2")),
        is_right=lambda ours: ours["outputs"]["square"]["value"] == number**2,
    )
