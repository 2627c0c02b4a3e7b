"""The weights by which the learner ranks the rules that fit its labels.

A cost is roughly the negative logarithm of the chance that a rule means the same on another page, so the
costs of its parts add up. Only their order matters much, which is why a few tiers are enough.
"""

# What a trait of a rule adds, or for a merit takes off.
TIE = 0.03  # only orders equals, for each step of depth or rank
SLIGHT = 0.1  # as sound, but longer to read or slower to run
SMALL = 0.25  # leans on a neighbouring tag, or on a name's stem; a name like the field's earns as much
FAIR = 0.5  # leans on order or on counting, which one optional element upsets
LARGE = 0.8  # leans on the sort of a token, on a look, or on a place that a person does not see
HEAVY = 1.25  # leans on what is likely data or generated: a number, a hashed class
BARE = 1.8  # a tag that nothing names, which any page has many of
GRAVE = 2.5  # almost surely chance: words that only one page has, a cut inside a number

# What a rule pays for its results. Each outweighs any single trait.
MISSED = 2.0  # for leaving a label to another rule, or for giving one answer on every page
SET_ASIDE = 4.0  # for a label that is reported to the user as a problem
WRONG = 5.0  # for contradicting a label: worse than finding nothing, since nobody notices
OUTVOTED = 12.0  # for differing from the other rules on every unlabelled page

# Where a rule's whole cost changes what is done with it.
TELLING = 0.8  # below this, its silence on a page is believed
GOOD = 1.3  # below this, no better one is sought
VAGUE = 1.4  # above this, a tag is no anchor unless it holds the value
FAR_FETCHED = 3.5  # above this, one label does not justify it

# What is left of an answer's likeness to the labels.
ELSEWHERE = 0.03  # it has other neighbours than they have
UNDER_ANOTHER = 0.005  # it stands under another caption than the field's name; less than silence weighs

# The cost of a tag by one attribute's value: least for those that are written for programs to read.
ATTRIBUTES = {
    "itemprop": 0.2, "property": 0.2, "data-testid": 0.3, "data-test": 0.3, "data-qa": 0.3, "itemtype": 0.4,
    "id": 0.4, "name": 0.5, "rel": 0.6, "headers": 0.6, "data-label": 0.3, "data-th": 0.3, "for": 0.8,
    "type": 1.0, "role": 1.0, "aria-label": 1.0, "summary": 0.8, "title": 1.7, "alt": 1.7,
}  # fmt: skip
# The cost of a tag by its name alone: least for those that a page has once.
TAGS = {
    "h1": 0.5, "title": 1.0, "main": 0.8, "article": 0.9, "time": 0.9, "address": 0.9, "h2": 1.1, "h3": 1.2,
    "h4": 1.3, "blockquote": 1.3, "pre": 1.3, "cite": 1.3, "del": 1.2, "ins": 1.2, "tbody": 1.5, "li": 1.5,
    "tr": 1.5, "ol": 1.4, "ul": 1.5, "table": 1.6, "dl": 1.5, "dt": 1.4, "dd": 1.5,
    "html": BARE, "body": BARE,
}  # fmt: skip
