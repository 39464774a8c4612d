from mcl._compat.retired import as_lines, see_tables, see_tables_in_a_list
from mcl_lab.comparisons import as_table
from mcl_lab.studies.table1 import show


class Report(show.Report):
    design = see_tables_in_a_list
    headline = see_tables

    def findings(self) -> list[str]:
        return as_lines(as_table(self.against_two_classifiers()))

    def ratios(self) -> str:
        return " ".join(as_lines((self.ratio_table(), "Two classifiers' error over batch's.")))
