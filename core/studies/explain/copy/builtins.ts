/** What OpenCL's built-in functions do, as far as counting needs to know. */

export type Builtin =
  | { role: 'id'; varies: boolean }
  /** `collective` also gives a value. */
  | { role: 'barrier' | 'collective' | 'sub-group-barrier' | 'sub-group' | 'fence' }
  | { role: 'atomic' | 'async-copy' | 'image-read' | 'image-write' | 'free' | 'unknown' }
  | { role: 'vector'; writes: boolean; lanes: number; step: number }
  /** For each lane of its arguments. `saved` is taken off once, as a sum of four has three additions. */
  | { role: 'arithmetic'; flops: number; saved: number; costly: 'no' | 'once' | 'each' };

const arithmetic = (flops: number, costly: 'no' | 'once' | 'each' = 'no', saved = 0): Builtin => ({
  role: 'arithmetic',
  flops,
  saved,
  costly,
});

const oneOf = (names: string): RegExp => new RegExp(`^(${names.trim().split(/\s+/).join('|')})$`);

const BUILTINS: [RegExp, Builtin][] = [
  [/^get_(global|local|sub_group|sub_group_local)_(linear_)?id$/, { role: 'id', varies: true }],
  [/^get_sub_group_size$/, { role: 'id', varies: true }],
  [/^get_/, { role: 'id', varies: false }],
  [/^(work_group_)?barrier$/, { role: 'barrier' }],
  [/^work_group_(all|any|broadcast|reduce|scan)/, { role: 'collective' }],
  [/^sub_group_barrier$/, { role: 'sub-group-barrier' }],
  [/block_(read|write)|pipe/, { role: 'unknown' }],
  [/^(intel_)?sub_group_/, { role: 'sub-group' }],
  [/mem_fence$|^atomic_work_item_fence$|^wait_group_events$/, { role: 'fence' }],
  [/^atom(ic)?_/, { role: 'atomic' }],
  [/^async_work_group_(strided_)?copy$/, { role: 'async-copy' }],
  [/^read_image/, { role: 'image-read' }],
  [/^write_image/, { role: 'image-write' }],
  [/^(aS_|prefetch$|to_(global|local|private)$|shuffle2?$|__builtin_expect$)/, { role: 'free' }],
  [oneOf('fma mad'), arithmetic(2)],
  [oneOf('mix cross'), arithmetic(3)],
  [oneOf('dot'), arithmetic(2, 'no', 1)],
  [oneOf('(fast_)?length'), arithmetic(2, 'once', 1)],
  [oneOf('(fast_)?(distance|normalize)'), arithmetic(3, 'once', 1)],
  [oneOf('degrees radians fdim fract modf'), arithmetic(1)],
  [oneOf('smoothstep'), arithmetic(7, 'each')],
  [oneOf('(native|half)_(divide|recip)'), arithmetic(1, 'each')],
  [
    oneOf(`(native|half)_\\w+ a?(sin|cos|tan)(h|pi)? atan2(pi)? sincos r?sqrt cbrt exp(2|10|m1)?
      log(2|10|1p)? pow[nr]? rootn hypot erfc? [lt]gamma(_r)? fmod remainder remquo`),
    arithmetic(0, 'each'),
  ],
  [
    oneOf(`convert_\\w+ f?(abs|min|max) abs_diff clamp (max|min)mag floor ceil trunc round rint
      sign(bit)? step copysign ldexp frexp i?logb nan nextafter (bit)?select any all is[a-z]+ r?hadd
      (add|sub|mad)_sat (mul|mad)(24|_hi) clz ctz popcount rotate upsample`),
    arithmetic(0),
  ],
];

const VECTOR = /^v(load|store)(a?)(?:_half)?(\d*)(?:_rt[eznp])?$/;

export function builtinNamed(name: string): Builtin {
  const vector = VECTOR.exec(name);
  if (!vector) return BUILTINS.find(([names]) => names.test(name))?.[1] ?? { role: 'unknown' };
  const lanes = Number(vector[3] || 1);
  const step = vector[2] && lanes === 3 ? 4 : lanes;
  return { role: 'vector', writes: vector[1] === 'store', lanes, step };
}
