import importlib
import sys

import pytest


@pytest.mark.parametrize("extra", ["sklearn", "river", "dask"])
def test_importing_without_the_extra_says_which_to_install(extra, monkeypatch):
    for name in [extra, *(name for name in sys.modules if name.startswith(f"{extra}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, f"nbframe.integrations.{extra}", raising=False)
    with pytest.raises(ImportError, match=rf"pip install 'nbframe\[{extra}\]'"):
        importlib.import_module(f"nbframe.integrations.{extra}")
