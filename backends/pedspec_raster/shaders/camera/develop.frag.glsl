// A `Response`. The layer is the bloom, and in its alpha what the glass hides. The table's alpha is the noise.
uniform sampler2D glass;  // what it adds, and in its alpha the stray light
uniform mat3 mixing;
uniform float shrink, vignette, sharpening, most_noise;
uniform uint seed;

// Three normal deviates, from the bytes of a hash of the pixel's place. Whole numbers are the same on every device.
vec3 deviates() {
    uint bits = (uint(here().x) | uint(here().y) << 16) * 0x9E3779B1u + seed;
    bits = (bits ^ bits >> 16) * 0x85EBCA6Bu;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35u;
    bits ^= bits >> 16;
    vec3 even = (vec3(ivec3(uvec3(bits, bits >> 8, bits >> 16) & 255u)) - 127.5) / 128.0, square = even * even;
    return even * (1.1445 + 0.4225 * square + 0.0794 / (1.0534 - square));  // within 0.05 of the normal's quantile
}

void main() {
    vec2 place = shrink * gl_FragCoord.xy, outward = 2.0 * place - size, coarse = in_shrunk(place, float(BLOCK));
#ifdef SHRUNK
    vec3 coded = texture(source, place / size).rgb;
#else
    vec3 coded = texelFetch(source, here(), 0).rgb;
#endif
    coded *= 1.0 - vignette * min(dot(outward, outward) / dot(size, size), 1.0);
#ifdef GLASS
    vec4 added = texture(glass, coarse);
    coded = min(recode(decode(coded) + decode(added.aaa)), 1.0);
#else
    vec4 added = vec4(0.0);
#endif
    vec4 red = by_code(coded.r), green = by_code(coded.g), blue = by_code(coded.b), bloom = texture(layer, coarse);
    vec3 levels = clamp(mixing * vec3(red.r, green.g, blue.b), 0.0, 1.0), noise = vec3(red.a, green.a, blue.a);
    // As a screen, so that a halo dims the contrast under it and never clips it.
    levels = min((levels + bloom.rgb * (1.0 - levels)) * (1.0 - bloom.a) + added.rgb, 1.0);
#ifdef SHARPENING
    levels = clamp(levels + sharpening * (levels - texture(soft, in_shrunk(place, 2.0)).rgb), 0.0, 1.0);
#endif
    color = vec4(levels + most_noise * noise * noise * deviates(), 1.0);
}
