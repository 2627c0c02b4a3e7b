"""The shop's pages, in its old design and its new one."""

from html import escape

from wrapspiders.demo.catalogue import TEAS, Tea

_TEAS_PER_PAGE = 12
_STYLE = """
body { font: 17px/1.5 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }
header, footer, aside { margin: 2em 0; color: gray } th { text-align: left; padding-right: 1em }
.tags li, .chip { display: inline; border: 1px solid; border-radius: 1em; padding: 0 .6em }
.tags { padding: 0 } .price, .buy-now { font-size: 1.4em }
"""


def pages(*, redesigned: bool) -> dict[str, str]:
    """Every page of the shop, by path."""
    detail = _new_detail if redesigned else _old_detail
    shelves = [TEAS[start : start + _TEAS_PER_PAGE] for start in range(0, len(TEAS), _TEAS_PER_PAGE)]
    found = {tea.path: _frame(tea.name, detail(tea)) for tea in TEAS}
    for number, shelf in enumerate(shelves, 1):
        found[f"/teas/{number}"] = _frame(f"All teas, page {number}", _listing(shelf, number, len(shelves)))
    found["/"] = found["/teas/1"]
    found["/delivery"] = _frame("Delivery", "<h1>Delivery</h1>\n<p>It costs $4.90 and takes three days.</p>")
    return found


def _frame(title: str, main: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>{escape(title)} | The Tea Chest</title><style>{_STYLE}</style></head>
<body>
<header><a href="/">The Tea Chest</a> · <a href="/delivery">Free delivery over $40.00</a></header>
<main>
{main}
</main>
<footer>A shop that exists only on this machine. <a href="/basket">Basket</a></footer>
</body>
</html>"""


def _listing(shelf: list[Tea], number: int, last: int) -> str:
    cards = "\n".join(
        f'<li class="card"><a href="{tea.path}">{escape(tea.name)}</a>'
        f' <span class="stock">{tea.stock} in stock</span></li>'
        for tea in shelf
    )
    more = f'<a rel="next" href="/teas/{number + 1}">Next page</a>' if number < last else ""
    return f'<h1>All teas</h1>\n<ul class="shelf">\n{cards}\n</ul>\n<nav>Page {number} of {last} {more}</nav>'


def _old_detail(tea: Tea) -> str:
    was = f' <del class="was">{tea.was}</del>' if tea.was else ""
    tags = "".join(f"<li>{tag}</li>" for tag in tea.tags)
    return f"""<article class="product">
  <h1 class="name">{escape(tea.name)}</h1>
  <p><span class="price">{tea.price}</span>{was} for 100 g</p>
  <table class="facts">
    <tr><th>Article</th><td>TC-{tea.number:04}</td></tr>
    <tr><th>Origin</th><td>{tea.origin}</td></tr>
  </table>
  <ul class="tags">{tags}</ul>
</article>
<aside>Goes well with {_neighbour(tea)}</aside>"""


def _new_detail(tea: Tea) -> str:
    was = f'<s class="buy-before">{tea.was}</s> ' if tea.was else ""
    tags = " ".join(f'<span class="chip">{tag}</span>' for tag in tea.tags)
    return f"""<section class="pdp">
  <div class="chips">{tags}</div>
  <h2 class="pdp-title">{escape(tea.name)}</h2>
  <dl class="specs"><dt>Grown in</dt><dd>{tea.origin}</dd><dt>Code</dt><dd>TC-{tea.number:04}</dd></dl>
  <div class="buy">{was}<strong class="buy-now">{tea.price}</strong> <button>Add 100 g</button></div>
</section>
<aside>Others also bought {_neighbour(tea)}</aside>"""


def _neighbour(tea: Tea) -> str:
    other = TEAS[(tea.number * 7) % len(TEAS)]
    return f'<a href="{other.path}">{escape(other.name)}</a>, <b>{other.price}</b>'
