package kernel

// Level names the kernels in use: "avx512", "avx2" or "portable".
func Level() string { return "portable" }
