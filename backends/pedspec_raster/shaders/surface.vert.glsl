// What depends on the normal alone, or is linear in position, is done here: vertices are far fewer than samples.
uniform mat4 clip_from_vehicle, near_from_vehicle, far_from_vehicle;
uniform vec3 eye;
uniform vec2 ground_corner, shadow_texels_m;
uniform float ground_scale;
in vec3 in_position, in_normal, in_color;
in vec2 in_uv;
in vec4 in_finish;
out vec3 from_eye, normal, color, skylight;
out vec3 spot;  // in the ground map, about its middle, and the height
out vec3 in_near, in_far;  // in each shadow cascade, about its middle
out vec2 uv;
flat out vec4 finish;

const vec3 GROUND_ALBEDO = vec3(0.17, 0.16, 0.14);

void main() {
    vec3 n = in_normal;
    // Light from below, and from the sunlit fronts that a surface faces when it turns from the sun.
    float sun_bounced = 0.5 * sun_direction.z + 0.5 * max(-dot(n.xy, sun_direction.xy), 0.0);
    skylight = mix((GROUND_ALBEDO + 0.35 * snow_cover) * (ambient + sun * sun_bounced), ambient, 0.5 + 0.5 * n.z);
#ifndef FOG
    // In clear air, buildings and trees hide more of the sky on one side than on the other.
    skylight *= 1.0 + (0.25 + 0.55 * pattern.y) * dot(n.xy, vec2(cos(6.2832 * pattern.x), sin(6.2832 * pattern.x)));
#endif
    skylight += aureole * 0.08 * max(dot(n, sun_direction) + 0.3, 0.0);

    spot = vec3((in_position.xy + 0.15 * n.xy - ground_corner) * ground_scale - 0.5, in_position.z);
    // A surface looks for its shadow a little way off itself, or it would shade itself in stripes.
    in_near = 0.5 * (near_from_vehicle * vec4(in_position + 1.2 * shadow_texels_m.x * n, 1.0)).xyz;
    in_far = 0.5 * (far_from_vehicle * vec4(in_position + 1.2 * shadow_texels_m.y * n, 1.0)).xyz;
    from_eye = in_position - eye;
    normal = n;
    color = in_color;
    uv = in_uv;
    finish = in_finish;
    gl_Position = clip_from_vehicle * vec4(in_position, 1.0);
}
