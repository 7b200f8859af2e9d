#include "support/expressions.h"

// In a production, $f, $d, $h, $b, $H, $i and $p stand for a float, a double, a half, a bfloat16,
// a pair of halves, an int and a condition; $k is a float literal, and $c a double one.
typedef struct {
    char kind;
    int weight;
    const char *choices; // parted by @
} Production;

static const Production leaves[] = {
    {'f', 1, "x@y@z@w@x@y@z@w@x@y@$k@$k@$k"},
    {'d', 1, "u@v@u@v@(double)x@(double)y@$c"},
    {'h', 1, "h@h@__float2half(x)@__float2half(y)@__float2half(z)@__float2half($k)"},
    {'b', 1, "__float2bfloat16(x)@__float2bfloat16(y)@__float2bfloat16(z)@__float2bfloat16($k)"},
    {'H', 1, "__floats2half2_rn(x,y)@__floats2half2_rn(z,w)@__half2half2(h)@__float2half2_rn($k)"},
    {'i', 1, "n@n@3@(n&7)@(int)x"},
    {'p', 1, "(x<y)@(z>0)@(n&1)@(w>=1.0f)"},
    {'k', 1,
     "0.5f@0.5f@1.0f@1.0f@2.0f@2.0f@3.0f@4.0f@0.25f@8.0f@0.125f@0.1f@(-1.0f)@(-2.0f)@(-0.5f)@0.0f@"
     "1e-5f@0.044715f@3.14159265f@255.0f@1.5f@6.0f@10.0f@1e-30f@1e30f"},
    {'c', 1, "0.5@1.0@2.0@3.0@0.1@(-1.0)@4.0@1e-9@3.141592653589793"},
    {0},
};

static const Production branches[] = {
    {'f', 60, "($f*$f)@($f*$f)@($f*$f)@($f+$f)@($f-$f)@($f+$f)@($f-$f)@($f/$f)"},
    {'f', 14,
     "(-$f)@fabsf($f)@($k*$f)@($f/$k)@(1.0f/$f)@(1.0f-$f*$f)@($f*$f-$f*$f)@($f*$f-$f)@($f*$f*$k)"},
    {'f', 7, "($p?$f:$f)@($p?$f:$f)@($p?$f:$k)@fminf($f,$f)@fmaxf($f,$f)@__saturatef($f)"},
    {'f', 9,
     "expf($f)@expf(-$f)@logf($f)@sqrtf($f)@sqrtf($f)@rsqrtf($f)@sinf($f)@cosf($f)@tanhf($f)@"
     "powf($f,$f)@powf($f,$k)@powf($k,$f)@exp2f($f)@log2f($f)@erff($f)@floorf($f)@fmaf($f,$f,$f)"},
    {'f', 3,
     "tanf($f)@atanf($f)@atan2f($f,$f)@asinf($f)@acosf($f)@sinhf($f)@coshf($f)@log1pf($f)@"
     "expm1f($f)@log10f($f)@exp10f($f)@cbrtf($f)@hypotf($f,$f)@fmodf($f,$f)@erfcf($f)@sinpif($f)@"
     "truncf($f)@rintf($f)@roundf($f)@ceilf($f)@ldexpf($f,$i)@fdimf($f,$f)@normcdff($f)@"
     "asinhf($f)@atanhf($f)@rcbrtf($f)@erfinvf($f)@lgammaf($f)@copysignf($f,x)@norm3df($f,$f,$f)"},
    {'f', 4,
     "__expf($f)@__logf($f)@__log2f($f)@__exp10f($f)@__sinf($f)@__cosf($f)@__tanf($f)@"
     "__powf($f,$f)@__fdividef($f,$f)@__fdividef($f,$k)@__frcp_rn($f)@__fsqrt_rn($f)@"
     "__frsqrt_rn($f)@__fmul_rn($f,$f)@__fadd_rn($f,$f)@__fmul_rz($f,$f)@__fadd_ru($f,$f)@"
     "__fmaf_rd($f,$f,$f)@__fdiv_rn($f,$f)@__logf($k)@__sinf($k)@__expf($k)@rsqrtf($k)"},
    {'f', 4, "(float)$d@(float)$i@__half2float($h)@__bfloat162float($b)@(float)$p"},
    {'f', 1,
     "[&]{float s=$f;for(int i=0;i<(n&7);i++)s=s*$f-$f;return s;}()@"
     "[&]{float s=$f;for(int i=1;i<5;i++)s+=$f/i;return s;}()@"
     "[&]{float a=$f,b=$f;if($p){a-=b;b*=$f;}return a-b;}()@"
     "[&]{const float t[]={$f,$f,$f,$k};return t[n&3];}()"},
    {'d', 60, "($d*$d)@($d*$d)@($d*$d)@($d+$d)@($d-$d)@($d+$d)@($d-$d)@($d/$d)"},
    {'d', 15, "(-$d)@fabs($d)@($c*$d)@($d/$c)@(1.0-$d*$d)@($d*$d-$d*$d)@($p?$d:$d)@fmax($d,$d)"},
    {'d', 8,
     "exp($d)@log($d)@sqrt($d)@rsqrt($d)@sin($d)@cos($d)@tanh($d)@pow($d,$d)@atan($d)@erf($d)@"
     "floor($d)@fma($d,$d,$d)@cbrt($d)@log2($d)@hypot($d,$d)@__dmul_rn($d,$d)@__dadd_rz($d,$d)"},
    {'d', 8, "(double)$f@(double)$f@(double)$i"},
    {'h', 12, "($h*$h)@($h*$h)@($h*$h)@($h+$h)@($h+$h)@($h-$h)@(-$h)@($h/$h)@__hfma($h,$h,$h)"},
    {'h', 4,
     "hexp($h)@hlog($h)@hsqrt($h)@hrsqrt($h)@hrcp($h)@hsin($h)@htanh($h)@__habs($h)@__hmax($h,$h)@"
     "($p?$h:$h)@__float2half($f)@__low2half($H)@__high2half($H)@__hmul_rn($h,$h)"},
    {'b', 12, "($b*$b)@($b*$b)@($b*$b)@($b+$b)@($b+$b)@($b-$b)@(-$b)@($b/$b)@__hfma($b,$b,$b)"},
    {'b', 4,
     "hexp($b)@hlog($b)@hsqrt($b)@hrcp($b)@hcos($b)@__habs($b)@__hmin($b,$b)@($p?$b:$b)@"
     "__float2bfloat16($f)"},
    {'H', 1,
     "($H*$H)@($H*$H)@($H+$H)@($H-$H)@(-$H)@__hfma2($H,$H,$H)@h2exp($H)@__halves2half2($h,$h)@"
     "__lowhigh2highlow($H)"},
    {'i', 1, "(int)$f@($i+$i)@($i*$i)@($i>>2)@($i%7)@($i/3)@min($i,$i)@__float2int_rn($f)"},
    {'p', 1, "($f<$f)@($f>$f)@($f>=$k)@($f==$f)@($f<0)@isnan($f)@($p&&$p)@($p||$p)@($d<$d)"},
    {0},
};

typedef struct {
    GRand *random;
    GPtrArray *earlier; // each part so far, after the letter of its kind
} Generator;

static char *choose_pattern(GRand *random, const Production *productions, char kind) {
    const Production *chosen = NULL;
    int total = 0;
    for (const Production *p = productions; p->kind; p++) {
        total += p->kind == kind ? p->weight : 0;
        if (p->kind == kind && g_rand_int_range(random, 0, total) < p->weight)
            chosen = p;
    }
    if (!chosen)
        return choose_pattern(random, leaves, kind);
    g_auto(GStrv) choices = g_strsplit(chosen->choices, "@", -1);
    return g_strdup(choices[g_rand_int(random) % g_strv_length(choices)]);
}

static void generate(Generator *generator, char kind, int depth, GString *text) {
    GPtrArray *earlier = generator->earlier;
    if (earlier->len && g_rand_int(generator->random) % 4 == 0) {
        const char *part = earlier->pdata[g_rand_int(generator->random) % earlier->len];
        if (part[0] == kind) {
            g_string_append(text, part + 1);
            return;
        }
    }
    g_autofree char *pattern =
        choose_pattern(generator->random, depth > 0 ? branches : leaves, kind);
    size_t start = text->len;
    for (const char *at = pattern; *at; at++) {
        if (*at == '$')
            generate(generator, *++at, depth - 1 - (g_rand_int(generator->random) % 4 == 0), text);
        else
            g_string_append_c(text, *at);
    }
    if (depth > 0 && text->len - start < 100)
        g_ptr_array_add(earlier, g_strdup_printf("%c%s", kind, text->str + start));
}

Expression random_expression(GRand *random, int max_depth) {
    static const char kinds[] = "ffffffffffffddhb";
    g_autoptr(GPtrArray) earlier = g_ptr_array_new_with_free_func(g_free);
    char kind = kinds[g_rand_int(random) % strlen(kinds)];
    GString *text = g_string_new(NULL);
    generate(&(Generator){random, earlier}, kind, g_rand_int_range(random, 2, max_depth + 1), text);
    Type type = kind == 'f'   ? TYPE_F32
                : kind == 'd' ? TYPE_F64
                : kind == 'h' ? TYPE_F16
                              : TYPE_BF16;
    return (Expression){g_string_free(text, false), type};
}

Signature expression_signature(Type result) {
    return (Signature){
        8,
        {TYPE_F32, TYPE_F32, TYPE_F32, TYPE_F32, TYPE_F64, TYPE_F64, TYPE_F16, TYPE_I32},
        result,
        0};
}

static uint64_t random_bits(GRand *random) {
    uint64_t high = g_rand_int(random);
    return high << 32 | g_rand_int(random);
}

static uint64_t special_value(GRand *random, Type type) {
    uint64_t infinity = type_infinity_bits(type);
    uint64_t normal = type_min_normal_bits(type);
    uint64_t one = bits_of(type, 1);
    const uint64_t values[] = {0,
                               1,
                               normal - 1,
                               normal,
                               normal + 1,
                               one - 1,
                               one,
                               one + 1,
                               infinity,
                               infinity - 1,
                               infinity + 5,
                               infinity + normal / 2,
                               one - normal,
                               one + normal,
                               2 * normal - 1};
    return values[g_rand_int(random) % G_N_ELEMENTS(values)];
}

static uint64_t random_value(GRand *random, Type type, int style) {
    uint64_t bits = random_bits(random) & type_mask(type);
    if (!type_is_float(type))
        return style == 4 ? bits : (uint32_t)g_rand_int_range(random, -40, 70);
    uint64_t sign = g_rand_int(random) % 3 ? 0 : type_sign_bit(type);
    double size = g_rand_double_range(random, 0.25, 4);
    int top = type_max_exponent(type);
    const int exponents[] = {-top, -top / 2, top / 2, top, 20, 31, 6, -10};
    switch (style) {
    case 4:
        return bits;
    case 5:
        return sign | special_value(random, type);
    case 6:
        return sign | bits_of(type, g_rand_int_range(random, 0, 12) / 2.0);
    case 7:
        return sign | bits_of(type, ldexp(size, exponents[bits % G_N_ELEMENTS(exponents)]));
    default:
        return sign | bits_of(type, style < 2 ? size / 4 : size);
    }
}

Batch expression_inputs(GRand *random, size_t rows) {
    Signature signature = expression_signature(TYPE_F32);
    Batch batch = batch_new(&signature, rows);
    for (size_t row = 0; row < rows; row++) {
        int shared_style = g_rand_int_range(random, 0, 12);
        for (int a = 0; a < signature.arity; a++) {
            int style = shared_style < 8 ? shared_style : g_rand_int_range(random, 2, 8);
            column_set(signature.arguments[a], batch.columns[a], row,
                       random_value(random, signature.arguments[a], style));
        }
    }
    return batch;
}
