#ifdef __cplusplus
R"CL(
#endif
// Every engine reduces along one tree: neighbours in pairs, then those pairs in pairs, and so on.
// A node without a right half is its left half. That keeps the operands in order and needs no
// identity, and each aligned run of 2^k indices is a subtree that anybody may compute.

#define SW_COMBINE(left, right) sw_value_combine(SW_ARGUMENTS, left, right)

#define SW_SPLIT_FIELD(T, name, offset, helpers) \
  SW_SPLIT(T, name, values.name);                \
  SW_EACH_LANE lanes[lane].name = name[lane];

// The tree over the first `count` lanes.
SW_FUNCTION sw_value sw_fold_lanes(SW_PARAMETERS, sw_values values, int count) {
  sw_value lanes[SW_WIDTH];
  SW_FIELDS(SW_SPLIT_FIELD)
  SW_UNROLL_ON_GPU for (int level = 0; 1 << level < SW_WIDTH; ++level) {
    const int gap = 1 << level;
    SW_UNROLL_ON_GPU for (int k = 0; k < SW_WIDTH; k += 2 * gap) {
      if (k + gap < count) lanes[k] = SW_COMBINE(lanes[k], lanes[k + gap]);
    }
  }
  return lanes[0];
}

// One level of the tree over the first `count` members' values. The root ends up in member 0.
SW_FUNCTION sw_value sw_fold_level(SW_PARAMETERS, sw_value value, int level, int member,
                                   int count, uint team) {
  const int gap = 1 << level;
  const sw_value right = sw_from_above(value, gap, team);
  return (member & (2 * gap - 1)) == 0 && member + gap < count ? SW_COMBINE(value, right) : value;
}

#define SW_LEVELS 32  // Of a stack of subtrees that await their siblings.
#define SW_EACH_LEVEL SW_UNROLL for (int level = 0; 1 << level < SW_SUBGROUP; ++level)

#define SW_STORE_FIELD(T, name, offset, helpers) SW_CELL(helpers, to + offset) = value.name;

// Hands a tile's value to the host, in the host's layout.
SW_FUNCTION void sw_publish(global uchar* results, long tile, sw_value value) {
  global uchar* to = results + SW_HEADER_BYTES + tile * SW_VALUE_SIZE;
  SW_FIELDS(SW_STORE_FIELD)
}

#ifdef __cplusplus
)CL"
#endif
