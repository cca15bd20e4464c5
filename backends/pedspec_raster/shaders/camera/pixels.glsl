// What the camera model's passes share. On the CPU a loop costs nothing where no pixel near by enters it, unlike a branch.
uniform sampler2D source, layer, table, soft;
uniform vec2 size;  // of the source
out vec4 color;

ivec2 here() {
    return ivec2(gl_FragCoord.xy);
}

// The edge goes on for ever.
vec3 fetched(ivec2 at) {
    return texelFetch(source, clamp(at, ivec2(0), ivec2(size) - 1), 0).rgb;
}

// Where a place among the source's pixels is in a texture with a texel for each `shrink` by `shrink` of them.
vec2 in_shrunk(vec2 place, float shrink) {
    return place / (shrink * ceil(size / shrink));
}

vec4 by_code(float code) {
    return texelFetch(table, ivec2(int(255.0 * code + 0.5), 0), 0);
}

float highest(vec3 rgb) {
    return max(rgb.r, max(rgb.g, rgb.b));
}
