import pytest

from tests.gradebook.classroom import Classroom


@pytest.fixture
def room(tmp_path):
    classroom = Classroom(tmp_path)
    yield classroom
    classroom.book.close()
