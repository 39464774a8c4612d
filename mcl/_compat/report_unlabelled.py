import pandas as pd

from mcl._compat.retired import as_lines, see_tables
from mcl_lab.comparisons import as_table
from mcl_lab.studies.unlabelled import show
from mcl_lab.studies.unlabelled.evidence import Evidence

headline = see_tables


def stand_in_findings(results: pd.DataFrame, settings: object) -> list[str]:
    return as_lines(as_table(show.stand_in_steps(results)))


def naming_findings(evidence: Evidence) -> list[str]:
    return as_lines(as_table(show.by_features(evidence)))


def uneven_findings(evidence: Evidence) -> list[str]:
    return []


def unknown_findings(evidence: Evidence) -> list[str]:
    return as_lines(show.unknown_table(evidence))


def learners_table(evidence: Evidence, pool: str) -> pd.DataFrame:
    # This table had plain accuracy.
    evidence = evidence._replace(naming=evidence.naming.assign(per_class=evidence.naming.accuracy))
    tables = {
        show.FEATURES[name]: as_table(show.against_rivals(evidence, pool, name))[0].droplevel(1)
        for name in ("ours", "both")
    }
    return pd.concat(tables)
