// Keys' cubic filter, with a = -0.75. The layer holds each pixel's place in the source.
uniform vec2 corner;

vec4 cubic(float share) {
    vec4 apart = vec4(1.0 + share, share, 1.0 - share, 2.0 - share);
    vec2 outer = ((-0.75 * apart.xw + 3.75) * apart.xw - 6.0) * apart.xw + 3.0;
    vec2 inner = (1.25 * apart.yz - 2.25) * apart.yz * apart.yz + 1.0;
    return vec4(outer.x, inner, outer.y);
}

void main() {
    vec2 place = texelFetch(layer, here() - ivec2(corner), 0).xy;
    vec4 across = cubic(fract(place.x)), down = cubic(fract(place.y));
    vec3 total = vec3(0.0);
    for (int each = 0; each < 16; each++) {
        total += across[each % 4] * down[each / 4] * fetched(ivec2(floor(place)) + ivec2(each % 4, each / 4) - 1);
    }
    color = vec4(total, 1.0);
}
