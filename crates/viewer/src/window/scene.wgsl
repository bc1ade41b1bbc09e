// Every colour is linear. Positions are taken from the eye as early as possible, to keep them exact.

struct View {
    projection: mat4x4f,
    // To the shadow map, which looks down the chosen actor's up.
    shadow: mat4x4f,
    // w: the distance to the camera's target.
    eye: vec4f,
    // Towards the lamp. w: the grid's spacing.
    lamp: vec4f,
    // The cut's centre from the eye. w: its radius there.
    cut: vec4f,
    // The chosen actor's up. w: the eye's height over its ground.
    ground: vec4f,
    // The view's width and height in pixels, pixels per point, and how far a shadow reaches in the map's depth.
    screen: vec4f,
    // What distance fades to. w: the chosen actor's radius.
    haze: vec4f,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var shadows: texture_depth_2d;
@group(2) @binding(0) var image: texture_2d<f32>;
@group(2) @binding(1) var smoothly: sampler;

// As in preview.png: floors are warm and ceilings cool, so that a close-up shows which it is on.
const FLOOR = vec3f(0.66, 0.63, 0.57);
const WALL = vec3f(0.6, 0.64, 0.68);
const CEILING = vec3f(0.5, 0.59, 0.72);
const RIM = vec3f(0.06, 0.085, 0.14);

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) place: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec3f,
    @location(3) uv: vec2f,
}

@vertex
fn level_vertex(@location(0) position: vec3f, @location(1) normal: vec3f) -> Surface {
    let place = position - view.eye.xyz;
    return Surface(view.projection * vec4f(place, 1.0), place, normal, vec3f(), vec2f());
}

// How much of a point an actor close above it shades, from 0 to 1.
fn shade(place: vec3f) -> f32 {
    let at = (view.shadow * vec4f(place, 1.0)).xyz;
    let edge = 1.0 - smoothstep(0.85, 0.98, max(abs(at.x), abs(at.y)));
    if edge <= 0.0 {
        return 0.0;
    }
    let texel = (at.xy * vec2f(0.5, -0.5) + 0.5) * vec2f(textureDimensions(shadows)) - 0.5;
    var sum = 0.0;
    for (var tap = 0; tap < 16; tap++) {
        let corner = floor(texel) + vec2f(f32(tap % 4 - 1), f32(tap / 4 - 1));
        let weight = max(2.0 - abs(corner - texel), vec2f());
        let blocker = textureLoad(shadows, vec2i(corner), 0);
        let drop = (at.z - blocker) / view.screen.w;
        sum += select(0.0, weight.x * weight.y * saturate(1.0 - drop), drop > 0.0 && blocker < 1.0);
    }
    return edge * sum / 16.0;
}

fn grid(position: vec3f, change: vec3f, normal: vec3f, spacing: f32) -> f32 {
    let span = max(change / spacing, vec3f(1e-6));
    let gap = abs(fract(position / spacing + 0.5) - 0.5);
    // Lines stay a pixel wide and fade as they crowd. The axis that the face looks along has none.
    let facing = abs(normal) * vec3f(1.0, 1.02, 1.01);
    let is_across = facing < vec3f(max(facing.x, max(facing.y, facing.z)));
    let lines = select(vec3f(), saturate(1.0 - gap / span) * saturate(1.0 - span * 5.0), is_across);
    return max(lines.x, max(lines.y, lines.z));
}

@fragment
fn level_fragment(in: Surface) -> @location(0) vec4f {
    let change = fwidth(in.place);
    // Winding cannot be trusted, so the side that is seen counts as the front.
    let normal = faceForward(in.normal, in.place, in.normal);

    // A face is in the way if its plane has the eye on one side and the actor on the other.
    let depth = dot(in.place, view.cut.xyz) / dot(view.cut.xyz, view.cut.xyz);
    let off_axis = length(in.place / depth - view.cut.xyz) / max(view.cut.w, 1e-20);
    let is_under = view.ground.w > 0.0 && dot(in.place, view.ground.xyz) + view.ground.w < 0.0;
    let is_in_way = view.cut.w > 0.0 && depth > 0.0 && !is_under && dot(view.cut.xyz - in.place, normal) < 0.0
        && depth < 1.0 + view.cut.w / length(view.cut.xyz);
    let position = in.place + view.eye.xyz;
    let fine_grid = grid(position, change, normal, view.lamp.w);
    let is_cut = is_in_way && off_axis < 1.0;
    // Near the actor the grid stays, or feet on a wall that is cut away would stand on nothing.
    if is_cut && (fine_grid < 0.45 || distance(in.place, view.cut.xyz) > 1.3 * view.haze.w) {
        discard;
    }

    let tint = mix(mix(WALL, FLOOR, smoothstep(0.2, 0.9, normal.y)), CEILING, smoothstep(0.2, 0.9, -normal.y));
    var colour = tint * (0.62 + 0.36 * max(dot(view.lamp.xyz, normal), -0.3) + 0.2 * abs(normal.y));
    colour *= 1.0 - max(0.14 * fine_grid, 0.3 * grid(position, change, normal, view.lamp.w * 5.0));
    if dot(normal, view.ground.xyz) > -0.2 {
        colour *= 1.0 - vec3f(0.72, 0.69, 0.6) * shade(in.place);
    }
    if is_in_way {
        colour = mix(colour, RIM, select(0.45 * saturate(2.0 - off_axis), 1.0, off_axis < 1.008 && !is_cut));
    }
    return vec4f(mix(colour, view.haze.rgb, smoothstep(1.0, 7.0, length(in.place) / view.eye.w)), 1.0);
}

@vertex
fn shadow_vertex(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return view.shadow * vec4f(position - view.eye.xyz, 1.0);
}

@vertex
fn skin_vertex(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) colour: vec3f,
    @location(3) uv: vec2f,
) -> Surface {
    let place = position - view.eye.xyz;
    return Surface(view.projection * vec4f(place, 1.0), place, normal, colour, uv);
}

@fragment
fn skin_fragment(in: Surface) -> @location(0) vec4f {
    let to_eye = -normalize(in.place);
    let face = normalize(cross(dpdx(in.place) / view.eye.w, dpdy(in.place) / view.eye.w));
    let front = faceForward(face, in.place, face);
    let given = select(front, normalize(in.normal), dot(in.normal, in.normal) > 1e-4);
    let normal = select(given, -given, dot(given, front) < -0.3);
    let facing = saturate(dot(normal, to_eye));
    let sky = mix(vec3f(0.18, 0.16, 0.14), vec3f(0.3, 0.33, 0.38), dot(normal, view.ground.xyz) * 0.5 + 0.5);
    let light = sky + vec3f(0.7, 0.66, 0.6) * saturate(dot(normal, view.lamp.xyz)) + 0.2 * facing;
    let gloss = 0.08 * pow(saturate(dot(normal, normalize(view.lamp.xyz + to_eye))), 32.0) + 0.05 * pow(1.0 - facing, 3.0);
    return vec4f(in.colour * textureSample(image, smoothly, in.uv).rgb * light + gloss, 1.0);
}

struct Mark {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) ink: vec4f,
    // Pixels along and across a stroke from its start, times w; and w. The ratio runs evenly over the screen.
    @location(1) local: vec3f,
    // The stroke's length and half its width, in pixels.
    @location(2) @interpolate(flat) size: vec2f,
}

fn linear_ink(ink: vec4f) -> vec4f {
    return vec4f(pow(ink.rgb, vec3f(2.2)), ink.a);
}

@vertex
fn stroke_vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) width: f32,
    @location(3) ink: vec4f,
) -> Mark {
    // Slightly towards the eye, so that a stroke on a surface is not half buried.
    var a = view.projection * vec4f((start - view.eye.xyz) * 0.995, 1.0);
    var b = view.projection * vec4f((end - view.eye.xyz) * 0.995, 1.0);
    if a.z < 0.0 && b.z < 0.0 {
        return Mark(vec4f(0.0, 0.0, -1.0, 1.0), vec4f(), vec3f(), vec2f());
    }
    if a.z < 0.0 {
        a = mix(a, b, a.z / (a.z - b.z));
    } else if b.z < 0.0 {
        b = mix(a, b, a.z / (a.z - b.z));
    }
    let span = (b.xy / b.w - a.xy / a.w) * view.screen.xy * 0.5;
    let along = select(vec2f(1.0, 0.0), normalize(span), length(span) > 1e-3);
    let half = width * view.screen.z * 0.5;
    let is_end = (corner & 2u) != 0u;
    let out = vec2f(select(-1.0, 1.0, is_end), select(-1.0, 1.0, (corner & 1u) != 0u)) * (half + 1.0);
    let at = select(a, b, is_end);
    let shift = (along * out.x + vec2f(-along.y, along.x) * out.y) * 2.0 / view.screen.xy * at.w;
    let local = out + vec2f(select(0.0, length(span), is_end), 0.0);
    return Mark(at + vec4f(shift, 0.0, 0.0), linear_ink(ink), vec3f(local, 1.0) * at.w, vec2f(length(span), half));
}

@vertex
fn tint_vertex(@location(0) position: vec3f, @location(1) ink: vec4f) -> Mark {
    return Mark(view.projection * vec4f(position - view.eye.xyz, 1.0), linear_ink(ink), vec3f(0.0, 0.0, 1.0), vec2f(1.0));
}

@fragment
fn mark_fragment(in: Mark) -> @location(0) vec4f {
    let local = in.local.xy / in.local.z;
    let gap = length(local - vec2f(clamp(local.x, 0.0, in.size.x), 0.0));
    return vec4f(in.ink.rgb, in.ink.a * saturate(in.size.y + 0.5 - gap));
}
