import dataclasses

import attrs
import pydantic
import pytest
import scrapy
from hypothesis import given
from hypothesis import strategies as st
from itemadapter import ItemAdapter
from itemloaders.processors import Identity, Join, MapCompose, TakeFirst
from scrapy.http import HtmlResponse, Response
from scrapy.loader import ItemLoader

import wrappers
from wrapspiders import WrapperLoader

DUNE = {"title": "Dune", "price": "$9.99", "tags": ["desert", "politics"]}
EMMA = {"title": "Emma", "price": "$4.50", "tags": ["romance"]}


def page(book):
    tags = "".join(f'<li class="tag">{tag}</li>' for tag in book["tags"])
    price = f'<p class="price">{book["price"]}</p>' if "price" in book else ""
    body = (
        f'<html><body><h1 class="title">{book["title"]}</h1>{price}<ul class="tags">{tags}</ul>'
        '<span class="isbn">0441013597</span><i>new</i><i>signed</i></body></html>'
    )
    return HtmlResponse("http://shop.example/book/1", body=body, encoding="utf-8")


@pytest.fixture(scope="module")
def loader_with():
    free = {"title": "Ulysses", "tags": ["dublin", "long"]}
    examples = [wrappers.Example(page(book), {"price": None} | book) for book in (DUNE, EMMA, free)]
    wrapper = wrappers.learn(examples)
    return lambda **attributes: type("BookLoader", (WrapperLoader,), {"wrapper": wrapper, **attributes})


def test_values_keep_the_shape_that_was_learned(loader_with):
    assert list(loader_with().items(page(DUNE))) == [DUNE]
    assert list(loader_with().items(page(EMMA))) == [EMMA]


def test_other_pages_give_no_loader(loader_with):
    assert list(loader_with().records(page(DUNE).replace(body="<h1>Not found</h1>"))) == []
    assert list(loader_with().records(Response("http://shop.example/cover.png", body=b"\x89PNG"))) == []


def test_the_page_is_parsed_only_for_a_selector(loader_with):
    response = page(DUNE)
    [loader] = loader_with().records(response)
    assert isinstance(loader, ItemLoader)
    assert loader.add_value("url", response.url).load_item() == {**DUNE, "url": response.url}
    assert response._cached_selector is None
    loader.add_css("isbn", ".isbn::text")
    loader.add_xpath("notes", "//i/text()")
    loader.add_css("absent", ".absent::text")
    assert loader.selector is response.selector
    assert loader.load_item() == {
        **DUNE,
        "url": response.url,
        "isbn": "0441013597",
        "notes": ["new", "signed"],
    }


def test_a_list_that_is_added_stays_a_list(loader_with):
    [loader] = loader_with().records(page(EMMA))
    loader.add_css("isbn", ".isbn::text").add_value("shelves", ["a"]).add_value(None, {"b": ["b"], "c": 0})
    assert loader.load_item() == {**EMMA, "isbn": "0441013597", "shelves": ["a"], "b": ["b"], "c": 0}


def test_processors_of_the_loader_and_of_the_item(loader_with):
    class Book(scrapy.Item):
        title = scrapy.Field(input_processor=MapCompose(str.upper))
        price = scrapy.Field()
        tags = scrapy.Field(output_processor=Join("/"))

    def convert(price, loader_context):
        return float(price[1:]) * loader_context["rate"]

    loader = loader_with(default_item_class=Book, price_in=MapCompose(convert))
    assert list(loader.items(page(DUNE), rate=2)) == [Book(title="DUNE", price=19.98, tags="desert/politics")]


def test_overridden_methods_see_learned_values(loader_with):
    class Shouting(loader_with()):
        def add_value(self, field_name, value, *processors, **options):
            return super().add_value(field_name, value, MapCompose(str.upper), **options)

        def get_output_value(self, field_name):
            return None if field_name == "price" else super().get_output_value(field_name)

    assert list(Shouting.items(page(EMMA))) == [{"title": "EMMA", "tags": ["ROMANCE"]}]


INPUTS = st.sampled_from([Identity(), MapCompose(str.upper), MapCompose(lambda _: None), MapCompose(list)])
OUTPUTS = st.sampled_from([Identity(), TakeFirst(), Join("|")])


@given(
    st.fixed_dictionaries(
        {"default_output_processor": OUTPUTS},
        optional={
            "default_input_processor": INPUTS,
            "title_in": INPUTS,
            "tags_in": INPUTS,
            "tags_out": OUTPUTS,
        },
    )
)
def test_with_processors_it_loads_what_scrapys_loader_does(loader_with, processors):
    plain = type("Plain", (ItemLoader,), processors)(item={})
    assert list(loader_with(**processors).items(page(DUNE))) == [plain.add_value(None, DUNE).load_item()]


class ScrapyBook(scrapy.Item):
    title, price, tags = scrapy.Field(), scrapy.Field(), scrapy.Field()


@dataclasses.dataclass
class DefaultsBook:
    title: str = ""
    price: str | None = None
    tags: list[str] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class RequiredBook:
    title: str
    price: str | None
    tags: list[str]


@dataclasses.dataclass(frozen=True, slots=True)
class FrozenBook:
    title: str = ""
    price: str | None = None
    tags: tuple = ()


@attrs.frozen
class AttrsBook:
    title: str
    tags: list[str]
    price: str | None = None


class PydanticBook(pydantic.BaseModel):
    title: str
    price: str | None
    tags: list[str] = []


@pytest.mark.parametrize(
    "item_class", [dict, ScrapyBook, DefaultsBook, RequiredBook, FrozenBook, AttrsBook, PydanticBook]
)
def test_every_item_type(loader_with, item_class):
    loader = loader_with(default_item_class=item_class)
    [item] = loader.items(page(EMMA))
    assert type(item) is item_class
    assert ItemAdapter(item).asdict() == EMMA
    [without_price] = loader.items(page({"title": "Beloved", "tags": ["ohio"]}))
    assert ItemAdapter(without_price).get("price") is None
    [from_partial] = loader_with().items(page(DUNE), item=item)
    assert (type(from_partial), ItemAdapter(from_partial).asdict()) == (item_class, DUNE)
    assert ItemAdapter(item).asdict() == EMMA


def test_a_partial_item_keeps_its_shapes_and_is_not_changed(loader_with):
    partial = {"title": "Du…", "shelf": "A", "seen": ["home"], "none": [], "sale": None}
    [loader] = loader_with().records(page(DUNE), item=partial)
    loader.nested_css("body").add_css("isbn", ".isbn::text")
    item = loader.load_item()
    assert item == {**partial, **DUNE, "isbn": "0441013597"}
    item["seen"].append("detail")
    assert partial == {"title": "Du…", "shelf": "A", "seen": ["home"], "none": [], "sale": None}


def test_a_learned_field_that_the_item_lacks_is_named_even_where_it_is_absent(loader_with):
    class Short(scrapy.Item):
        title, tags = scrapy.Field(), scrapy.Field()

    with pytest.raises(wrappers.WrapperError, match="Short has no field 'price'"):
        loader_with(default_item_class=Short).records(page({"title": "Beloved", "tags": ["ohio"]}))


def test_the_wrapper_may_be_a_path(loader_with, tmp_path):
    loader_with().wrapper.save(tmp_path / "books.json")
    assert list(loader_with(wrapper=tmp_path / "books.json").items(page(DUNE))) == [DUNE]
    assert list(loader_with(wrapper=str(tmp_path / "books.json")).items(page(DUNE).text)) == [DUNE]


def test_a_missing_wrapper_is_named(loader_with):
    with pytest.raises(wrappers.WrapperError, match="no wrapper boks"):
        loader_with(wrapper="boks").items(page(DUNE))
    with pytest.raises(wrappers.WrapperError, match="needs a `wrapper`"):
        WrapperLoader.items(page(DUNE))
