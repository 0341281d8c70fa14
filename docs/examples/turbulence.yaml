# A spectral solver: three velocity components, a pressure, and two complex work arrays.
name: turbulence
grid: [1024, 1024, 1024]
arrays:
  - { type: float64, count: 4 }
  - { type: complex128, count: 2 }
fft: { type: complex128 }
halo: 0
