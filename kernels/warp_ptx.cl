#ifdef __cplusplus
R"CL(
#endif
// What the work-items of an NVIDIA warp can ask each other. The whole warp must call each.

// `member` counts modulo 32.
SW_FUNCTION uint sw_word_from_member(uint word, int member) {
  uint received;
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;"
               : "=r"(received)
               : "r"(word), "r"(member));
  return received;
}

// The members for which `yes` is not 0.
SW_FUNCTION uint sw_ballot(uint yes) {
  uint votes;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
               : "=r"(votes)
               : "r"(yes));
  return votes;
}

// The members whose word is like this one's in `bit`.
SW_FUNCTION uint sw_agreeing(uint word, uint bit) {
  uint votes;
  asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
               "  vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
               : "=r"(votes)
               : "r"(word), "r"(bit));
  return votes;
}

SW_FUNCTION void sw_pause(uint cycles) {
  uint start, time;
  asm volatile("mov.u32 %0, %%clock;" : "=r"(start));
  do asm volatile("mov.u32 %0, %%clock;" : "=r"(time));
  while (time - start < cycles);
}

SW_FUNCTION uint sw_opaque(uint word) {
  uint same;
  asm volatile("mov.b32 %0, %1;" : "=r"(same) : "r"(word));
  return same;
}

#ifdef __cplusplus
)CL"
#endif
