// The sizes and constants that Ferry's kernels and the peers share. ISPC reads this file too.
#pragma once

#define LIGAND_ATOMS 16
#define PROTEIN_ATOMS 256
#define IMAGE_WIDTH 512
#define ESCAPE_STEPS 256
#define TREE_STEPS 64
#define OCTAVES 6
#define PATH_STEPS 32

// Calls f(name) for each function that a peer has.
#define EACH_PROBLEM(f)                                                                        \
  f(docking) f(mandelbrot) f(binomial_tree) f(noise) f(monte_carlo) f(n_body) f(black_scholes) \
      f(limiter) f(exponential) f(logarithm) f(sine) f(power)
