kernel void increment(global int *counter) { counter[0] += 1; }
