"""Every public class, function and method documents what it takes and returns."""

import inspect
import re

import pytest

import mcl


def public_callables():
    for module in (mcl, mcl.rules, mcl.features, mcl.datasets):
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isfunction(value) or hasattr(value, "fit"):
                yield pytest.param(value, id=name)
            for title, method in inspect.getmembers(value, inspect.isfunction):
                ours = inspect.isclass(value) and method.__module__.startswith("mcl")
                if ours and not title.startswith("_"):
                    yield pytest.param(method, id=f"{name}.{title}")


@pytest.mark.parametrize("function", list(public_callables()))
def test_parameters_and_returns(function):
    _, *pieces = re.split(r"^(\w+)\n-+\n", inspect.getdoc(function), flags=re.MULTILINE)
    sections = dict(zip(pieces[::2], pieces[1::2], strict=True))
    entries = re.findall(
        r"^\**(\w[\w, ]*)", sections.get("Parameters", ""), flags=re.MULTILINE
    )
    documented = {name.strip() for entry in entries for name in entry.split(",")}
    assert documented == set(inspect.signature(function).parameters) - {"self"}
    assert inspect.isclass(function) or "Returns" in sections
