"""What happened in a run, for a person to read."""

from sandbox.clock import MovableClock


class Timeline:
    def __init__(self, clock: MovableClock) -> None:
        self.lines: list[str] = []
        self.faults: list[str] = []
        self._clock = clock

    def note(self, who: str, what: str) -> None:
        self.lines.append(f"{self._clock.now():%b %d %H:%M:%S}  {who:<9} {' '.join(what.split())}")

    def fault(self, kind: str, detail: str = "") -> None:
        self.faults.append(kind)
        self.note("FAULT", f"{kind}: {detail}" if detail else kind)
