// The layer is how much of each pixel they cover.
uniform vec3 top, bottom;

void main() {
    float down = gl_FragCoord.y / size.y;
    vec3 light = mix(decode(fetched(here())), mix(top, bottom, down * down), texelFetch(layer, here(), 0).r);
    color = vec4(recode(light), 1.0);
}
