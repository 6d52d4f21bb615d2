"""Tables, rows and their descriptions. Nothing here depends on files or models."""

from nbframe.data.attribute import Attribute
from nbframe.data.header import Header
from nbframe.data.instance import Instance
from nbframe.data.instances import Instances, Origin
from nbframe.data.stream import Stream

__all__ = ["Attribute", "Header", "Instance", "Instances", "Origin", "Stream"]
