from ._run import Listener

VERSION: str

class Columns:
    rows: int
    buffers: list[list[tuple[int, int]]]

def run(name: str, options: str, paths: dict[str, str], tables: list[str], listener: Listener) -> str: ...
def main() -> int: ...
