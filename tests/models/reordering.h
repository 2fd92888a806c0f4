/* Memory as arm64 has it: a store reaches all other processors at once, but a processor may carry
 * out its own loads and stores in any order that nothing forbids.
 *
 * A process is a loop over numbered steps. STEP(n, after, action) can run once all the steps in the
 * set `after` have. FENCE(name, steps) is that set, unless the model is built with WITHOUT=name.
 * Steps that are in `after` with no fence are ordered by the processor itself: they use the same
 * word, or a store depends on what was loaded. */
#define S(n) (1 << (n))
#define FENCE(name, steps) ((WITHOUT == name->0 : (steps)))
#define STEP(n, after, action)                             \
  ::d_step {                                               \
    !(done & S(n)) && (done & (after)) == (after)->action; \
    done = done | S(n)                                     \
  }
#define UNTIL_DONE(count) ::done == S(count) - 1->break
