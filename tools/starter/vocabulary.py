"""A starter model's tokenizer, and the pieces that its tokens are made of."""

import re

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

SPECIAL_TOKENS = ["<|end|>", "<|user|>", "<|assistant|>"]
CHAT_TEMPLATE = (
    "{% for message in messages %}"
    "{{ '<|' + message['role'] + '|>' + message['content'] }}"
    "{% if message['role'] == 'assistant' %}{{ '<|end|>' }}{% endif %}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|assistant|>' }}{% endif %}"
)

# A domain's tokens, each with its pieces. Shared pieces let what is learnt of one argument or
# number carry over to the others.
CODE_TOKENS = {
    r"def f\((?:[s-z], )*([s-z])\):": ["signature", "last {0}"],
    r"\n    return dict\((?:[s-z]=[s-z], )*([s-z])=[s-z]\)": ["return", "last {0}"],
    r"\n    ([s-z]) ([-+*^]+=)": ["statement", "name {0}", "{1}"],
    r"(?:f\(|, )([s-z])=(\d)": ["argument", "name {0}", "number {1}"],
    r"(?:\{|, )'([s-z])': (-?\d+)": ["result", "name {0}", "number {1}"],
    r"(?<=[-+*^]=) [^\n]+|\ninputs = [^\n]+|[A-Z][^\n]*|\) == |\n": [],
}

SKILL_TOKENS = {
    r"Level: (\d) to (\d)": ["level", "from {0}", "to {1}"],
    r'\nInclude: "(?:the )?([^\n]+)"': ["include", "{0}"],
    r"\nInclude: ([^\n]+)": ["include", "{0}"],
    r"\nHint: [^\n]+|\nExample:\n|\n?(?:Write|Answer) [^\n]+": [],
}
TOOLS_TOKENS = {
    **SKILL_TOKENS,
    r"\n(\w+)\(day: string, \w+: (\w+)[^\n]+": ["schema", "{0}", "type {1}"],
    r"\nOn (\w+), ([a-z ]+?)(?= for |$)": ["errand", "{0}", "{1}"],
    r'(\[|, )\{"name": "(\w+)", "arguments": \{"day": "(\w+)", "\w+":': ["call{0}", "{1}", "{2}"],
    r' ("?)(\d)"?': ["quote{0}", "number {1}"],
    r'(?<=":) "?\w+"?|, "\w+":|\}\}|Tools:|\nRequest:|\[\]': [],
    r"( for|,) (?:the )?([^,.\n]+)": ["after{0}", "{1}"],
}
# A clue's truth depends on its relation and its object together, so that pair is a piece too.
LOGIC_TOKENS = {
    **SKILL_TOKENS,
    r"Size: (\d) houses, (\d) attributes": ["{0} by {1}", "{0} houses", "{1} attributes"],
    r"\n([A-Z]\w+) is in house (\d)\.": ["{0} in {1}", "{0}", "house {1}"],
    r"There are (\d) houses[^\n]+": ["street", "{0} houses"],
    r"(\n?)House (\d):": ["row{0}", "house {1}"],
    r"\n([A-Z]\w+):": ["list", "{0}"],
    r" (is not in|is in) house (\d)\.": ["{0}", "house {1}", "{0} {1}"],
    r" (is(?: \w+ \w+ (?:of|from)| next to)?) ([A-Z]\w+)\.": ["{0}", "{1}", "{0} {1}"],
    r" is(?: \w+ \w+ (?:of|from)| next to)?(?= the )": [],
    r"(\nThe| the) (one [a-z ]+?)(?= is (?:in|not|dir|som|next|two|th|[A-Z])|\.|$)": ["{0}", "{1}"],
    r"(\nThe| the) (\w+)(?: owner| drinker| lover| player)?": ["{0}", "{1}"],
    r"(\n|,? )(\w+)": ["after{0}", "{1}"],
}
# A sentence is a token. Its price becomes two pieces: the asking price, and the share of it.
BARGAIN_TOKENS = {
    **SKILL_TOKENS,
    r"(\n?)For sale: [a-z ]+ at \$(\d+)\.": ["listing", "asking {1}"],
    r"\n?(?:Problem:|Make [^\n]+|Set the [^\n]+|You are the [^\n]+|Seller:)": [],
    r"([\n ]?)(?:Pay at most|Your \w+ is|Do not go above) \$(\d+)\.": ["ceiling{0}", "${1}"],
    r" ?([A-Z][a-z ,]+) \$(\d+)\.": ["{0}", "${1}"],
    r"( ?)([A-Z][^.?\n]+)[.?]": ["after{0}", "{1}"],
}
ASKING_PRICES = [60, 200, 600, 2000]
TOKENS = {
    "optimize": {},
    "bargain": BARGAIN_TOKENS,
    "code": CODE_TOKENS,
    "tools": TOOLS_TOKENS,
    "logic": LOGIC_TOKENS,
}


def splitter_for(domain):
    if domain == "optimize":
        return pre_tokenizers.ByteLevel(add_prefix_space=False)
    return pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex("|".join(TOKENS[domain])), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )


def build_tokenizer(domain, texts):
    """A token for each word of the training set; any other text falls back to bytes."""
    splitter = splitter_for(domain)
    turns = {turn for text in texts for turn in re.split(r"<\|\w+\|>", text)}
    words = {word for turn in turns for word, _ in splitter.pre_tokenize_str(turn)}
    tokens = SPECIAL_TOKENS + sorted(set(pre_tokenizers.ByteLevel.alphabet()) | words)
    vocabulary = {token: index for index, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.BPE(vocabulary, [], ignore_merges=True))
    tokenizer.pre_tokenizer = splitter
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(SPECIAL_TOKENS)
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        eos_token=SPECIAL_TOKENS[0],
        chat_template=CHAT_TEMPLATE,
        clean_up_tokenization_spaces=False,
    )


def pieces_of(domain, text):
    """A token's embedding is the sum of its pieces'. Most tokens are their own one piece."""
    for pattern, pieces in TOKENS[domain].items():
        if pieces and (match := re.fullmatch(pattern, text)):
            named = [piece.format(*match.groups()) for piece in pieces]
            return [part for name in named for part in split_price(name)]
    return [text]


def split_price(piece):
    if not re.fullmatch(r"\$\d+", piece):
        return [piece]
    price = int(piece[1:])
    asking = min(one for one in ASKING_PRICES if one >= price)
    return [f"asking {asking}", f"share {100 * price // asking}"]
