from mcl._compat.retired import as_lines, see_tables
from mcl_lab.studies.table1.floor import esl_table

headline = mixed_designs = see_tables


def argument() -> list[str]:
    return as_lines(esl_table())
