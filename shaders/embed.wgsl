// output [rows, width] = the tokens' rows of one shard of the embedding table.
{% include "lib/batch" %}
{% include "lib/weights" %}
{% include "lib/elementwise" %}

var<uniform> batch: Batch;
var<storage, read> nodes: array<Node>;
{{ declareMatrix("table", matrix) }}
var<storage, read_write> output: array<vec4f>;

{{ eachItem(matrix.inputQuads) }}
  // Tokens of earlier shards wrap around, and are skipped like those of later ones.
  let token = nodes[batch.first + row].token - {{ firstToken }}u;
  if (token >= {{ matrix.outputQuads * 4 }}u) { return; }
  let block = tableBlock(token / 4u, item, tableRanges(token / 4u, item));
  output[index] = transpose(block)[token % 4u];
}
