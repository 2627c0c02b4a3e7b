import pytest

from tests.support.changing_shop import Project, Shop


@pytest.fixture
def shop(site):
    return Shop(site)


@pytest.fixture
def project(scrapy, shop):
    return Project(scrapy, shop)
