#ifdef __cplusplus
R"CL(
#endif
// What the body returns: one value, or one for each lane.

#define SW_DECLARE_FIELD(T, name, offset, helpers) T name;
typedef struct {
  SW_FIELDS(SW_DECLARE_FIELD)
} sw_value;
#define SW_VALUE_WORDS ((int)(sizeof(sw_value) + 3) / 4)

#define SW_DECLARE_VECTOR_FIELD(T, name, offset, helpers) SW_VECTOR(T) name;
typedef struct {
  SW_FIELDS(SW_DECLARE_VECTOR_FIELD)
  SW_KEPT(SW_DECLARE_VECTOR_FIELD)
} sw_values;

#ifdef __cplusplus
)CL"
#endif
