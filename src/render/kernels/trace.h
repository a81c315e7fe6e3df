// Traces a ray through the scene's top-level BVH, and through the BVH of each instance it reaches.
// A trace advances in steps, each of which visits one node or one primitive, so that a device's
// lanes can take like steps together (see mega.cl). The order of a ray's own steps is fixed.

typedef struct Tracer {
  LocalRay probe;
  LeafPrimitives leaves;
  TraceResult found;
  // Inside an instance: the ray in the world, and where its traversal goes on there.
  Vec3 origin, direction;
  LeafPrimitives outer_leaves;
  uint outer_node, outer_depth;
} Tracer;

KW_FUNCTION void aim(LocalRay* probe, Vec3 origin, Vec3 direction, uint node, uint instance) {
  probe->traversal = start_traversal(origin, direction, node);
  probe->shear = shear_along(direction);
  probe->direction = direction;
  probe->instance = instance;
}

KW_FUNCTION void start_trace(Tracer* tracer, Ray ray, enum Query query) {
  const LeafPrimitives none = {0, 0, 0};
  const TraceResult miss = {{ray.t_max, 0, 0, NONE, NONE}, grey(1), grey(0), grey(0)};
  tracer->origin = loaded(ray.origin);
  tracer->direction = loaded(ray.direction);
  aim(&tracer->probe, tracer->origin, tracer->direction, 0, NONE);
  tracer->probe.rng_hash = ray.rng_hash;
  tracer->probe.query = query;
  tracer->leaves = tracer->outer_leaves = none;
  tracer->found = miss;
  tracer->outer_node = NONE;
  tracer->outer_depth = 0;
}

KW_FUNCTION void end_trace(Tracer* tracer) {
  tracer->leaves.waiting = 0;
  tracer->probe.traversal.node = NONE;
  tracer->probe.instance = NONE;
}

KW_FUNCTION bool is_at_node(const Tracer* tracer) {
  return tracer->leaves.waiting == 0 && tracer->probe.traversal.node != NONE;
}

KW_FUNCTION bool is_at_primitive(const KernelScene* scene, const Tracer* tracer) {
  return tracer->leaves.waiting != 0 ||
         (has(scene, INSTANCES) && tracer->probe.traversal.node == NONE &&
          tracer->probe.instance != NONE);
}

KW_FUNCTION bool is_tracing(const KernelScene* scene, const Tracer* tracer) {
  return is_at_node(tracer) || is_at_primitive(scene, tracer);
}

KW_FUNCTION void take_node_step(const KernelScene* scene, Tracer* tracer, Siblings* stack) {
  tracer->leaves = visit_node(scene, &tracer->probe.traversal, tracer->found.hit.distance,
                              has(scene, INSTANCES) ? stack + tracer->outer_depth : stack);
}

// Enters an instance, or with NONE returns to the top-level BVH.
KW_FUNCTION void change_instance(const KernelScene* scene, Tracer* tracer, uint index) {
  Vec3 origin = tracer->origin;
  Vec3 direction = tracer->direction;
  uint node = tracer->outer_node;
  const uint depth = tracer->outer_depth;
  if (index == NONE) {
    tracer->leaves = tracer->outer_leaves;
    tracer->outer_depth = 0;
  } else {
    __global const Instance* instance = scene->instances + index;
    origin = transform_point(instance->to_mesh, origin);
    direction = transform_vector(instance->to_mesh, direction);
    node = instance->root;
    tracer->outer_leaves = tracer->leaves;
    tracer->outer_node = tracer->probe.traversal.node;
    tracer->outer_depth = tracer->probe.traversal.depth;
    tracer->leaves.waiting = 0;
  }
  aim(&tracer->probe, origin, direction, node, index);
  tracer->probe.traversal.depth = depth;
}

// Tests a triangle, or enters or leaves an instance.
KW_FUNCTION void take_primitive_step(const KernelScene* scene, Tracer* tracer) {
  const bool leaves_instance = has(scene, INSTANCES) && tracer->leaves.waiting == 0;
  const uint index = leaves_instance ? 0 : next_primitive(&tracer->leaves);
  if (leaves_instance ||
      (has(scene, INSTANCES) && (scene->primitives[index].flags & IS_INSTANCE) != 0)) {
    change_instance(scene, tracer, leaves_instance ? NONE : scene->primitives[index].instance);
    return;
  }
  test_triangle(scene, &tracer->probe, index, &tracer->found);
  if (tracer->probe.query >= ANY_HIT && tracer->found.hit.primitive != NONE) end_trace(tracer);
}

KW_FUNCTION TraceResult trace(const KernelScene* scene, Ray ray, enum Query query) {
  Siblings stack[STACK_DEPTH];  // NOLINT(*-avoid-c-arrays)
  Tracer tracer;
  start_trace(&tracer, ray, query);
  while (is_at_node(&tracer)) {
    take_node_step(scene, &tracer, stack);
    while (is_at_primitive(scene, &tracer)) take_primitive_step(scene, &tracer);
  }
  return tracer.found;
}
