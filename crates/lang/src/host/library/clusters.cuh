// Only a cluster's shape makes a difference here. The other attributes are there to be written to.
enum cudaLaunchAttributeID {
  cudaLaunchAttributeIgnore, cudaLaunchAttributeAccessPolicyWindow, cudaLaunchAttributeCooperative,
  cudaLaunchAttributeSynchronizationPolicy, cudaLaunchAttributeClusterDimension, cudaLaunchAttributeClusterSchedulingPolicyPreference,
  cudaLaunchAttributeProgrammaticStreamSerialization, cudaLaunchAttributeProgrammaticEvent, cudaLaunchAttributePriority,
  cudaLaunchAttributeMemSyncDomainMap, cudaLaunchAttributeMemSyncDomain, cudaLaunchAttributePreferredClusterDimension
};
union cudaLaunchAttributeValue {
  struct { unsigned x, y, z; } clusterDim, preferredClusterDim;
  struct { void* base_ptr; size_t num_bytes; float hitRatio; int hitProp, missProp; } accessPolicyWindow;
  struct { void* event; int flags, triggerAtBlockStart; } programmaticEvent;
  struct { unsigned char default_, remote; } memSyncDomainMap;
  int cooperative, syncPolicy, clusterSchedulingPolicyPreference, programmaticStreamSerializationAllowed, priority, memSyncDomain;
};
struct cudaLaunchAttribute { cudaLaunchAttributeID id; cudaLaunchAttributeValue val; };
struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  void* stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
};

// All zeros if there is none.
dim3 __shape_of_cluster(const cudaLaunchConfig_t* config) {
  dim3 shape(0, 0, 0);
  for (unsigned at = 0; at < config->numAttrs; at++) {
    const cudaLaunchAttribute& it = config->attrs[at];
    if (it.id == cudaLaunchAttributeClusterDimension) shape = dim3(it.val.clusterDim.x, it.val.clusterDim.y, it.val.clusterDim.z);
  }
  return shape;
}
#define __CONFIGURED(kernel) kernel, config->gridDim, config->blockDim, config->dynamicSmemBytes, __shape_of_cluster(config)
template <class K, class... Arguments> cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, K kernel, Arguments&&... arguments) {
  __builtin_launch_with(__CONFIGURED(kernel), arguments...);
  return cudaSuccess;
}
template <class K> cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, K kernel, void** arguments) {
  __builtin_launch(__CONFIGURED(kernel), arguments);
  return cudaSuccess;
}
