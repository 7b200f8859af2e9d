#include "support/expressions.h"

// Appends `pattern` once for each of the space-parted `words`, which takes the place of its `$`.
static void add_each(GArray *list, Type type, const char *pattern, const char *words) {
    g_auto(GStrv) each = g_strsplit(words, " ", -1);
    for (char **word = each; *word; word++) {
        GString *text = g_string_new(pattern);
        g_string_replace(text, "$", *word, 0);
        Expression expression = {g_string_free(text, false), type};
        g_array_append_val(list, expression);
    }
}

#define UNARY                                                                                      \
    "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi cyl_bessel_i0 cyl_bessel_i1 erf "   \
    "erfc erfcinv erfcx erfinv exp exp10 exp2 expm1 fabs floor j0 j1 lgamma log log10 log1p log2 " \
    "logb nearbyint normcdf normcdfinv rcbrt rint round rsqrt sin sinh sinpi sqrt tan tanh "       \
    "tgamma trunc y0 y1 ilogb llrint llround"
#define BINARY "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder rhypot"
#define NARROW_UNARY                                                                               \
    "hceil hcos hexp hexp10 hexp2 hfloor hlog hlog10 hlog2 hrcp hrint hrsqrt hsin hsqrt htanh "    \
    "htanh_approx htrunc __habs __hneg"
#define NARROW_BINARY                                                                              \
    "__hadd __hsub __hmul __hdiv __hmax __hmin __hmax_nan __hmin_nan __hadd_sat __hmul_sat"
#define PAIR_UNARY "h2cos h2exp h2exp2 h2log h2rcp h2rsqrt h2sqrt h2tanh h2tanh_approx __habs2"
#define PAIR_BINARY "__hadd2 __hmul2_sat __h2div __hmax2 __hmin2_nan __hlt2 __hneu2 __hgeu2"
#define BFLOAT(x) "__float2bfloat16(" x ")"

GArray *plain_calls(void) {
    GArray *list = g_array_new(false, false, sizeof(Expression));
    add_each(list, TYPE_F32, "$f(x)", UNARY " __exp __exp10 __log __log2 __log10 __sin __tan");
    add_each(list, TYPE_F32, "$f(x,y)", BINARY " __pow __fdivide");
    add_each(list, TYPE_F32, "$f(x,y,z)", "fma norm3d rnorm3d");
    add_each(list, TYPE_F32, "$f(x,y,z,w)", "norm4d rnorm4d");
    add_each(list, TYPE_F32, "$", "x/y 1.0f/x ldexpf(x,n) jnf(n&7,x) ynf(n&7,x) __frsqrt_rn(x)");
    add_each(
        list, TYPE_F32, "[&]{int e;float i;return $;}()",
        "frexpf(x,&e) modff(x,&i) remquof(x,y,&e) (sincosf(x,&i,&y),i) (sincospif(x,&y,&i),i)");
    add_each(list, TYPE_F64, "$(u)", UNARY);
    add_each(list, TYPE_F64, "$(u,v)", BINARY);
    add_each(list, TYPE_F64, "$(u,v,(double)z)", "fma norm3d rnorm3d");
    add_each(list, TYPE_F64, "$", "u/v 1.0/u ldexp(u,n) jn(n&7,u) yn(n&7,u) pow(u,n)");
    add_each(list, TYPE_F16, "$(h)", NARROW_UNARY);
    add_each(list, TYPE_F16, "$(h,__float2half(y))", NARROW_BINARY);
    add_each(list, TYPE_F16, "$(h,__float2half(y),__float2half(z))",
             "__hfma __hfma_relu __hfma_sat");
    add_each(list, TYPE_F16, "__high2half($(__floats2half2_rn(x,y)))", PAIR_UNARY);
    add_each(list, TYPE_F16, "__low2half($(__floats2half2_rn(x,y),__half2half2(h)))", PAIR_BINARY);
    add_each(list, TYPE_BF16, "$(" BFLOAT("x") ")", NARROW_UNARY);
    add_each(list, TYPE_BF16, "$(" BFLOAT("x") "," BFLOAT("y") ")", NARROW_BINARY);
    add_each(list, TYPE_BF16, "$(" BFLOAT("x") "," BFLOAT("y") "," BFLOAT("z") ")",
             "__hfma __hfma_relu __hfma_sat");
    add_each(list, TYPE_BF16, "__high2bfloat16($(__floats2bfloat162_rn(x,y)))", PAIR_UNARY);
    return list;
}

// An instruction whose operands have these sizes in bytes, the result's first. The result comes
// back as a number, so that the bits of a NaN count too.
static void add_instructions(GArray *list, const char *sizes, const char *mnemonics) {
    static const char *const operands[][4] = {
        {"\"h\"(__half_as_ushort(h))", "\"h\"(short(__float_as_int(y)>>16))", "\"h\"(short(n))"},
        {"\"r\"(__float_as_int(x))", "\"r\"(__float_as_int(y))", "\"r\"(__float_as_int(z))"},
        {"\"l\"(__double_as_longlong(u))", "\"l\"(__double_as_longlong(v))",
         "\"l\"(n*77777777777)"},
        {"\"r\"(n)", "\"r\"(n)", "\"r\"(n&63)", "\"r\"(__float_as_int(w)&63)"},
    };
    static const char *const results[][2] = {{"short", "h"}, {"int", "r"}, {"long long", "l"}};
    static const char kinds[] = "248n"; // n: a small int
    const char *const *result = results[strchr(kinds, sizes[0]) - kinds];
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "[&]{unsigned %s r;asm(\"$ %%0", result[0]);
    for (int i = 1; sizes[i]; i++)
        g_string_append_printf(text, ",%%%d", i);
    g_string_append_printf(text, ";\":\"=%s\"(r):", result[1]);
    for (int i = 1; sizes[i]; i++)
        g_string_append_printf(text, "%s%s", i > 1 ? "," : "",
                               operands[strchr(kinds, sizes[i]) - kinds][i - 1]);
    g_string_append(text, ");return double(r%9007199254740881ull);}()");
    add_each(list, TYPE_F64, text->str, mnemonics);
}

static void add_conversions(GArray *list) {
    add_instructions(list, "44",
                     "cvt.rzi.s32.f32 cvt.rni.u32.f32 cvt.rmi.ftz.s32.f32 cvt.rpi.ftz.u32.f32 "
                     "cvt.rpi.ftz.f32.f32 cvt.rmi.f32.f32 cvt.sat.f32.f32 cvt.ftz.sat.f32.f32 "
                     "cvt.rz.f32.s32 cvt.rm.f32.u32 cvt.rp.f32.u32 cvt.sat.s8.s32 cvt.sat.u16.s32 "
                     "cvt.sat.s32.u32 cvt.s32.s8");
    add_instructions(list, "84",
                     "cvt.f64.f32 cvt.ftz.f64.f32 cvt.rzi.s64.f32 cvt.rpi.u64.f32 cvt.rm.f64.u32");
    add_instructions(
        list, "48",
        "cvt.rn.f32.f64 cvt.rz.f32.f64 cvt.rp.ftz.f32.f64 cvt.rn.ftz.f32.f64 "
        "cvt.rzi.s32.f64 cvt.rni.u32.f64 cvt.rp.f32.u64 cvt.rm.f32.s64 cvt.sat.u32.s64");
    add_instructions(
        list, "88",
        "cvt.rzi.s64.f64 cvt.rmi.u64.f64 cvt.rz.f64.u64 cvt.rp.f64.s64 cvt.rni.f64.f64");
    add_instructions(list, "24",
                     "cvt.rn.f16.f32 cvt.rz.f16.f32 cvt.rm.f16.f32 cvt.rp.bf16.f32 cvt.rn.bf16.f32 "
                     "cvt.rz.bf16.f32 cvt.rn.relu.f16.f32 cvt.rn.sat.f16.f32 cvt.rzi.s16.f32 "
                     "cvt.rzi.u8.f32 cvt.rn.bf16.s32 cvt.rp.f16.u32");
    add_instructions(list, "28",
                     "cvt.rn.f16.f64 cvt.rn.bf16.f64 cvt.rzi.s16.f64 cvt.rzi.u16.f64 "
                     "cvt.rn.bf16.s64 cvt.rz.f16.u64");
    add_instructions(list, "42", "cvt.f32.f16 cvt.f32.bf16 cvt.rni.s32.f16 cvt.rzi.u32.bf16");
    add_instructions(list, "82", "cvt.f64.f16 cvt.f64.bf16 cvt.rzi.s64.f16 cvt.s64.s16");
    add_instructions(list, "444", "cvt.rn.f16x2.f32 cvt.rz.relu.bf16x2.f32");
}

static void add_float_instructions(GArray *list) {
    add_instructions(list, "44",
                     "neg.f32 abs.ftz.f32 neg.f16x2 abs.bf16x2 rcp.approx.f32 sqrt.approx.f32 "
                     "rsqrt.approx.f32 lg2.approx.f32 ex2.approx.f32 sin.approx.f32 rcp.rz.f32 "
                     "rcp.rn.ftz.f32 sqrt.rp.ftz.f32 ex2.approx.f16x2 ex2.approx.ftz.bf16x2");
    add_instructions(list, "444",
                     "add.rm.f32 sub.rp.ftz.f32 mul.rz.f32 mul.rp.ftz.f32 mul.rn.ftz.f32 "
                     "mul.sat.f32 div.rn.ftz.f32 div.rz.f32 div.rp.ftz.f32 div.full.f32 "
                     "div.approx.f32 min.f32 max.ftz.f32 min.NaN.f32 max.xorsign.abs.f32 "
                     "copysign.f32 add.ftz.f16x2 mul.ftz.f16x2 mul.bf16x2 min.f16x2 "
                     "set.ltu.u32.f32 set.ne.ftz.f32.f32 set.le.u32.f16x2 set.equ.bf16x2.bf16x2");
    add_instructions(list, "4444",
                     "fma.rm.f32 fma.rp.ftz.f32 fma.rn.sat.f32 fma.rn.f16x2 fma.rn.bf16x2 "
                     "fma.rn.relu.f16x2 slct.b32.f32 slct.ftz.b32.f32");
    add_instructions(list, "88",
                     "neg.f64 abs.f64 sqrt.rz.f64 rcp.rm.f64 rsqrt.approx.f64 rcp.approx.ftz.f64 "
                     "rsqrt.approx.ftz.f64");
    add_each(list, TYPE_F64, "$",
             "__dadd_rd(u,v) __dmul_ru(u,v) __ddiv_rz(u,v) __fma_rd(u,v,x) fmin(u,v)");
    add_each(list, TYPE_F32,
             "[&]{int r;asm(\"{.reg .pred p;testp.$.f32 p,%1;selp.b32 %0,1,0,p;}\":\"=r\"(r):"
             "\"f\"(x));return r;}()",
             "finite infinite number notanumber normal subnormal");
    // The multiplier's own scaling, where the product alone would leave the range.
    add_each(list, TYPE_F32, "x*y*$", "0.125f 0.5f 4.0f 8.0f");
    add_each(list, TYPE_F32, "x*3.0f*$", "0.25f 4.0f");
}

static void add_integer_instructions(GArray *list) {
    add_instructions(list, "44", "abs.s32 clz.b32 popc.b32 brev.b32 bfind.s32 bfind.shiftamt.u32");
    add_instructions(list, "48", "clz.b64 popc.b64 bfind.u64");
    add_instructions(list, "88", "abs.s64 brev.b64 cnot.b64");
    add_instructions(list, "222", "add.s16 mul.hi.s16 mul.hi.u16 max.s16 min.u16");
    add_instructions(list, "422", "mul.wide.s16 mul.wide.u16");
    add_instructions(list, "444",
                     "mul.hi.s32 mul.hi.u32 mul24.lo.s32 mul24.hi.u32 add.sat.s32 sub.sat.s32");
    add_instructions(list, "44n", "shl.b32 shr.s32 shr.u32 div.s32 div.u32 rem.s32 rem.u32");
    add_instructions(list, "22n", "shl.b16 shr.s16");
    add_instructions(list, "88n", "shl.b64 shr.s64 shr.u64");
    add_instructions(list, "888", "mul.hi.s64 mul.hi.u64 div.s64 div.u64 rem.s64 rem.u64 min.s64");
    add_instructions(list, "4444", "prmt.b32 sad.s32 sad.u32 mad.hi.sat.s32 slct.b32.s32");
    add_instructions(list, "444n", "shf.l.wrap.b32 shf.l.clamp.b32 shf.r.wrap.b32 shf.r.clamp.b32");
    add_instructions(list, "44nn", "bfe.u32 bfe.s32");
    add_instructions(list, "88nn", "bfe.u64 bfe.s64");
    add_instructions(list, "444nn", "bfi.b32");
    add_instructions(list, "888nn", "bfi.b64");
    add_each(list, TYPE_F64,
             "[&]{int r;asm(\"{.reg .b32 t;$.u32 %0,%2,%1;}\":\"=r\"(r):\"r\"(__float_as_int(x)),"
             "\"r\"(__float_as_int(y)));return r;}()",
             "add.cc.u32\tt,%1,%2;addc sub.cc.u32\tt,%1,%2;subc sub.cc.u32\tt,%1,%2;addc "
             "add.cc.u32\tt,%1,%2;subc lop3.b32\tt,%1,%2,0x0f0f3355,0xb6;add.cc.u32\tt,t,%1;addc");
}

GArray *single_instructions(void) {
    GArray *list = g_array_new(false, false, sizeof(Expression));
    add_conversions(list);
    add_float_instructions(list);
    add_integer_instructions(list);
    return list;
}
