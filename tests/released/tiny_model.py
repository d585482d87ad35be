"""An embedding model of a few hundred bytes, which the real runtime loads. It knows only `TOPICS`."""

import json
import struct

from services.servers import DIMS, TOPICS, vector_of

_FLOAT, _INT64 = 1, 7


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields):
    """A protocol buffer from pairs of a field's number and its value. The numbers are those of onnx.proto."""
    data = b""
    for number, value in fields:
        if isinstance(value, int):
            data += _varint(number << 3) + _varint(value)
        else:
            content = value.encode() if isinstance(value, str) else value
            data += _varint(number << 3 | 2) + _varint(len(content)) + content
    return data


def _tensor(name, kind):
    return _message((1, name), (2, _message((1, _message((1, kind))))))


def write(folder):
    """The graph has one node, which looks each token up in a table."""
    words = ["[UNK]", *(word for topic in TOPICS for word in topic)]
    values = [value for word in words for value in vector_of(word)]
    table = _message(
        (1, len(words)), (1, DIMS), (2, _FLOAT), (8, "table"), (9, struct.pack(f"<{len(values)}f", *values))
    )
    node = _message((1, "table"), (1, "input_ids"), (2, "vectors"), (4, "Gather"))
    ends = (11, _tensor("input_ids", _INT64)), (12, _tensor("vectors", _FLOAT))
    graph = _message((1, node), (2, "topics"), (5, table), *ends)
    pieces = {
        "type": "WordPiece",
        "unk_token": words[0],
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {word: at for at, word in enumerate(words)},
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        # So that even an empty text has tokens.
        "post_processor": {"type": "BertProcessing", "cls": [words[0], 0], "sep": [words[0], 0]},
        "model": pieces,
    }
    folder.mkdir(parents=True)
    (folder / "model.onnx").write_bytes(_message((1, 8), (7, graph), (8, _message((2, 13)))))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder
