from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from arena.v1.arena_pb2 import DESCRIPTOR

# CHANGELOG.md gives the upgrade step for each.
DELETED = {"Admin.Appoint"}


@pytest.mark.parametrize("frozen", sorted(Path(__file__).parent.glob("*/protocol.binpb")))
def test_no_other_call_of_a_release_has_been_deleted(frozen):
    files = FileDescriptorSet.FromString(frozen.read_bytes()).file
    [then] = [file for file in files if file.name == DESCRIPTOR.name]
    gone = {
        f"{service.name}.{method.name}"
        for service in then.service
        for method in service.method
        if method.name not in DESCRIPTOR.services_by_name[service.name].methods_by_name
    }
    assert gone <= DELETED
