// The layer holds the blotches, about 128.
uniform float strength, blotch_levels;

void main() {
    vec3 smeared = texture(soft, in_shrunk(gl_FragCoord.xy, 2.0)).rgb;
    float grey = dot(smeared, vec3(0.299, 0.587, 0.114));
    smeared = mix(smeared, vec3(grey), 0.2) + (texture(layer, gl_FragCoord.xy / size).rgb - 128.0 / 255.0) * blotch_levels;
    color = vec4(mix(fetched(here()), smeared, 0.745 * strength * saturate((110.0 - 255.0 * grey) / 85.0)), 1.0);
}
