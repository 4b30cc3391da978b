// The constants of the inline maths functions. scripts/fit-polynomials writes this file.
#pragma once

#include <ferry/core/simd/numbers.hpp>

namespace ferry::detail::simd {

// (exp(x) - 1 - x) / x^2, for |x| up to log(2) / 2.
template <class V>
FERRY_DETAIL_LANE_FN V exp_series(const V& x) {
  if constexpr (is_single<V>) {
    return horner(x, 0x1.6d112cp-10F, 0x1.120b9p-7F, 0x1.55551ap-5F, 0x1.5554dcp-3F, 0x1p-1F);
  } else {
    return horner(x, 0x1.1f731566affe1p-29, 0x1.af4e092e229f6p-26, 0x1.27e4db5bb608p-22,
                  0x1.71de02225a29ap-19, 0x1.a01a01a6db48fp-16, 0x1.a01a01abeccc3p-13,
                  0x1.6c16c16c162cfp-10, 0x1.11111111100d3p-7, 0x1.5555555555556p-5,
                  0x1.5555555555557p-3, 0x1p-1);
  }
}

// (2 atanh(s) - 2 s) / s^3, where x = s^2 and |s| < 0.172.
template <class V>
FERRY_DETAIL_LANE_FN V log_series(const V& x) {
  if constexpr (is_single<V>) {
    return horner(x, 0x1.2ee65p-2F, 0x1.997c2ep-2F, 0x1.55555cp-1F);
  } else {
    return horner(x, 0x1.2b58f4c8d5f63p-3, 0x1.39fe52a20dc69p-3, 0x1.7462b5152e8a6p-3,
                  0x1.c71c62e40b94ep-3, 0x1.2492492df26cep-2, 0x1.99999999952d8p-2,
                  0x1.5555555555558p-1);
  }
}

// (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5, likewise.
template <class V>
FERRY_DETAIL_LANE_FN V fine_log_series(const V& x) {
  if constexpr (is_single<V>) {
    return horner(x, 0x1.d8071ep-3F, 0x1.247a3p-2F, 0x1.9999a4p-2F);
  } else {
    return horner(x, 0x1.e02e59475f3c5p-4, 0x1.df7ccb122450bp-4, 0x1.1118c7da4e209p-3,
                  0x1.3b1395d249ed7p-3, 0x1.745d177a95904p-3, 0x1.c71c71c6eaa18p-3,
                  0x1.2492492492521p-2, 0x1.999999999999ap-2);
  }
}

// (sin(r) / r - 1) / x, where x = r^2 and r is a little more than pi / 4 at most.
template <class V>
FERRY_DETAIL_LANE_FN V sine_series(const V& x) {
  if constexpr (is_single<V>) {
    return horner(x, -0x1.99a64ep-13F, 0x1.1109d2p-7F, -0x1.55555p-3F);
  } else {
    return horner(x, 0x1.5e0711724951fp-33, -0x1.ae5fffc91a3e2p-26, 0x1.71de378bbd711p-19,
                  -0x1.a01a019e7b518p-13, 0x1.1111111110b8fp-7, -0x1.5555555555555p-3);
  }
}

// (cos(r) - 1) / x, likewise.
template <class V>
FERRY_DETAIL_LANE_FN V cosine_series(const V& x) {
  if constexpr (is_single<V>) {
    return horner(x, 0x1.98c3fcp-16F, -0x1.6c082p-10F, 0x1.555542p-5F, -0x1p-1F);
  } else {
    return horner(x, -0x1.8ff51fb0679f6p-37, 0x1.1eea7724feaf4p-29, -0x1.27e4f8da8357ap-22,
                  0x1.a01a019dd582p-16, -0x1.6c16c16c15d19p-10, 0x1.5555555555551p-5, -0x1p-1);
  }
}

// (sinh(r) / r - 1) / x, where x = r^2 and |r| <= 1.
template <class V>
FERRY_DETAIL_LANE_FN V sinh_series(const V& x) {
  if constexpr (is_single<V>) {
    return horner(x, 0x1.a8dc1p-13F, 0x1.1103e4p-7F, 0x1.555562p-3F);
  } else {
    return horner(x, 0x1.b41232cf9950fp-41, 0x1.611cb330c1fe8p-33, 0x1.ae6460fae3728p-26,
                  0x1.71de3a4e14f4p-19, 0x1.a01a01a01ee7p-13, 0x1.11111111110fdp-7,
                  0x1.5555555555555p-3);
  }
}

// (atan(r) / r - 1) / x, likewise.
template <class V>
FERRY_DETAIL_LANE_FN V atan_series(const V& x) {
  if constexpr (is_single<V>) {
    return horner(x, -0x1.38de56p-9F, 0x1.ba9f66p-7F, -0x1.25dc12p-5F, 0x1.0001c6p-4F,
                  -0x1.6295f8p-4F, 0x1.c3f168p-4F, -0x1.246cd2p-3F, 0x1.99983cp-3F,
                  -0x1.555554p-2F);
  } else {
    return horner(x, 0x1.2f07811f9f6e9p-16, -0x1.a359b96a4eee4p-13, 0x1.1325b2f8964bep-10,
                  -0x1.ca3677db66678p-9, 0x1.123baedb61abdp-7, -0x1.fd0e4de8fed9p-7,
                  0x1.843f4bca23369p-6, -0x1.00390504e9f2fp-5, 0x1.3328700bb8169p-5,
                  -0x1.5d02278205cc7p-5, 0x1.841dcf603a209p-5, -0x1.aebbb1647a168p-5,
                  0x1.e1d0239d392a6p-5, -0x1.110fff599e4d2p-4, 0x1.3b1399d1dcdc7p-4,
                  -0x1.745d15ee35819p-4, 0x1.c71c71bb00a6cp-4, -0x1.24924924753ecp-3,
                  0x1.999999999962p-3, -0x1.5555555555555p-2);
  }
}

// erf(r) / r - 1, likewise.
template <class V>
FERRY_DETAIL_LANE_FN V erf_series(const V& x) {
  if constexpr (is_single<V>) {
    return horner(x, 0x1.4a569p-14F, -0x1.a45088p-11F, 0x1.54127p-8F, -0x1.b7fabap-6F,
                  0x1.ce2d1p-4F, -0x1.81273ep-2F, 0x1.06eba8p-3F);
  } else {
    return horner(x, -0x1.ac9585a44fe29p-31, 0x1.d76af6ca49787p-27, -0x1.5c131500d3f88p-23,
                  0x1.b981d78881a5dp-20, -0x1.f4ca838adb73bp-17, 0x1.f9a2be4f731a1p-14,
                  -0x1.c02db0665e53dp-11, 0x1.565bccfa44156p-8, -0x1.b82ce31203772p-6,
                  0x1.ce2f21a040f66p-4, -0x1.812746b0379c1p-2, 0x1.06eba8214db68p-3);
  }
}

// (asin(r) / r - 1) / x, where x = r^2 and |r| <= 1/2.
template <class V>
FERRY_DETAIL_LANE_FN V asin_series(const V& x) {
  if constexpr (is_single<V>) {
    return horner(x, 0x1.37fe16p-5F, 0x1.b311d2p-6F, 0x1.70a6bcp-5F, 0x1.332732p-4F,
                  0x1.55555ep-3F);
  } else {
    return horner(x, 0x1.cd864394d2ff2p-6, -0x1.603991d6060ep-7, 0x1.06b9d26d10838p-6,
                  0x1.ff5fc4d14c735p-8, 0x1.8522ddffa6208p-7, 0x1.c87265d47ef49p-7,
                  0x1.1c593c7b1d958p-6, 0x1.6e8b2b3b10be4p-6, 0x1.f1c71f95269afp-6,
                  0x1.6db6db684b6a1p-5, 0x1.3333333336da5p-4, 0x1.555555555554fp-3);
  }
}

// erfc(a) exp(a^2) (a + 1/2), where x = (a - 2) / (a + 2), from a = 1/2 until erfc underflows.
template <class V>
FERRY_DETAIL_LANE_FN V erfc_series(const V& x) {
  if constexpr (is_single<V>) {
    return horner(x, -0x1.ef664cp-14F, -0x1.49e2dp-11F, 0x1.2f0baep-11F, 0x1.1b919p-8F,
                  -0x1.066ce8p-8F, -0x1.bc16aap-6F, 0x1.4ff8f6p-4F, -0x1.540804p-4F,
                  -0x1.7bf5dep-5F, 0x1.46e80ep-1F);
  } else {
    return horner(x, -0x1.ce618b37f5e7bp-25, 0x1.b360086b9da9fp-24, 0x1.64c6163a06a63p-23,
                  -0x1.b5bc490a6bf1cp-23, -0x1.fc48f03d4d261p-22, -0x1.2b9e65eb4a27dp-22,
                  0x1.99d3eafd490f1p-21, 0x1.5a09a6513aa77p-19, 0x1.f2ca1b840194fp-20,
                  -0x1.c41430e05dd5p-18, -0x1.3193f6796f119p-16, -0x1.96497ad94a8e9p-21,
                  0x1.3cc127314b048p-14, 0x1.b0c8c96dfd18ep-14, -0x1.dc693b119119fp-13,
                  -0x1.7de52195686d3p-11, 0x1.4d461d5613c75p-11, 0x1.1dd2ec917578ep-8,
                  -0x1.07423404b59dp-8, -0x1.bc2b956199c14p-6, 0x1.4ffa1e14e289p-4,
                  -0x1.5407bebf3243ap-4, -0x1.7bf5ec1700634p-5, 0x1.46e80e2277953p-1);
  }
}

// x - n log(2). The first product is exact for the n of any exponent.
template <class V>
FERRY_DETAIL_LANE_FN V minus_logs_of_2(const V& x, const V& n) {
  if constexpr (is_single<V>) {
    return subtract_multiple(x, n, 0x1.62e4p-1F, 0x1.7f7d1cp-20F);
  } else {
    return subtract_multiple(x, n, 0x1.62e42feep-1, 0x1.a39ef35793c76p-33);
  }
}

// x - n pi / 2. The first three products are exact for n below 2^12, or 2^23 in double.
template <class V>
FERRY_DETAIL_LANE_FN V minus_right_angles(const V& x, const V& n) {
  if constexpr (is_single<V>) {
    return subtract_multiple(x, n, 0x1.92p+0F, 0x1.fb4p-12F, 0x1.444p-24F, 0x1.68c234p-39F);
  } else {
    return subtract_multiple(x, n, 0x1.921fb54p+0, 0x1.10b46118p-30, 0x1.313198ap-61,
                             0x1.701b839a25205p-92);
  }
}

// 2 / pi in three pieces, for a float below 2^50, 2^76, 2^102 and 2^128. Each leaves out the
// leading bits that give only whole turns, and a float's products with the first two pieces are
// exact.
struct right_angles_per_radian {
  double first, second, third;
};
inline constexpr right_angles_per_radian below_2_to_50{0x1.45f306dp-1, 0x1.9391054p-30,
                                                       0x1.4fe13abe8fa9ap-59};
inline constexpr right_angles_per_radian below_2_to_76{-0x1.1b1bbecp-28, 0x1.29fc275p-56,
                                                       0x1.f47d4d377036ep-86};
inline constexpr right_angles_per_radian below_2_to_102{-0x1.5ac07b2p-53, 0x1.5f47d4dp-82,
                                                        0x1.bb81b6c52b328p-113};
inline constexpr right_angles_per_radian below_2_to_128{-0x1.505c15cp-81, 0x1.4ddc0dbp-108,
                                                        0x1.8a5664f10e41p-138};

// Two digits of 2 / pi, of 26 bits each: entry k is floor(2^(26 k - 2) * 2 / pi) modulo 2^52.
inline constexpr double digit_pairs[] = {
    0x0000000000000, 0x0000000a2f983, 0x28be60db93910, 0x6e4e441529fc2, 0x54a7f09d5f47d,
    0x757d1f534ddc0, 0x4d377036d8a56, 0xdb6295993c439, 0x64f10e4107f94, 0x041fe5163abde,
    0x58eaf7aef1586, 0xbbc561b7246e3, 0xdc91b8e909374, 0xa424dd2e00649, 0xb801924bba827,
    0x2eea09d1921cf, 0x464873f877ac7, 0xe1deb1cb129a7, 0x2c4a69cfba208, 0x3ee88235f52eb,
    0xd7d4baed1213a, 0xb4484e99c7026, 0x671c09ad17df9, 0xb45f7e413991d, 0x04e64758e60d4,
    0x639835339f49c, 0xce7d272117e2e, 0x845f8bbdf9283, 0xf7e4a0ec7fe25, 0xb1ff897ffde05,
    0xfff7816603fbc, 0x980fef2f118b5, 0xbc462d6829b47, 0xa0a6d1f6d367e, 0xdb4d9fb3c9f2c,
    0xcf27cb09b74f4, 0x26dd3d18fd9a7, 0x63f669e5fea2d, 0x97fa8b5d49eeb, 0x7527bac7ebe5f,
    0x1faf97c5ecf41, 0x17b3d0739f78a, 0xce7de294a4ba9, 0x5292ea6bfb5fb, 0xafed7ec47e357,
    0x11f8d5d085603};

}  // namespace ferry::detail::simd
