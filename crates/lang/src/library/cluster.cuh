/* __cluster* */
#define __CLUSTER_WORD(name, special) \
  unsigned name() { __builtin_since(90); unsigned x; asm("mov.u32 %0, %%" special ";" : "=r"(x)); return x; }
#define __CLUSTER_AXES(name, special) \
  dim3 name() { \
    __builtin_since(90); \
    unsigned x, y, z; \
    asm("mov.u32 %0, %%" special ".x; mov.u32 %1, %%" special ".y; mov.u32 %2, %%" special ".z;" : "=r"(x), "=r"(y), "=r"(z)); \
    return dim3(x, y, z); \
  }
__CLUSTER_AXES(__clusterDim, "cluster_nctaid") __CLUSTER_AXES(__clusterRelativeBlockIdx, "cluster_ctaid")
__CLUSTER_AXES(__clusterGridDimInClusters, "nclusterid") __CLUSTER_AXES(__clusterIdx, "clusterid")
__CLUSTER_WORD(__clusterRelativeBlockRank, "cluster_ctarank") __CLUSTER_WORD(__clusterSizeInBlocks, "cluster_nctarank")
__CLUSTER_WORD(__clusterDimIsSpecified, "is_explicit_cluster")

void __cluster_barrier_arrive() { __builtin_since(90); asm("barrier.cluster.arrive;"); }
void __cluster_barrier_arrive_relaxed() { __builtin_since(90); asm("barrier.cluster.arrive.relaxed;"); }
void __cluster_barrier_wait() { __builtin_since(90); asm("barrier.cluster.wait;"); }
void* __cluster_map_shared_rank(const volatile void* p, unsigned rank) {
  __builtin_since(90);
  void* mapped;
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(p), "r"(rank));
  return mapped;
}
unsigned __cluster_query_shared_rank(const volatile void* p) {
  __builtin_since(90);
  unsigned rank;
  asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(p));
  return rank;
}
