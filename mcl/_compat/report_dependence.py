from mcl._compat.retired import as_lines
from mcl_lab.comparisons import as_table
from mcl_lab.studies.dependence import show


class Report(show.Report):
    def decoupling(self) -> list[str]:
        return as_lines(as_table(self.decoupled()))

    def dial_trends(self) -> list[str]:
        return as_lines(as_table(self.dial_ends()))

    def other_taxa(self) -> list[str]:
        return as_lines(self.taxa_table().T)
