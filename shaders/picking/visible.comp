#version 450
// Lists the ids in a rectangle of an image. Each invocation walks down a short column.
#include "id_list.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const int ROWS = 1;

layout(binding = 2) uniform isampler2D ids;
layout(push_constant) uniform Area {
    ivec2 first;
    ivec2 end;
};

void main() {
    ivec2 pixel = first + ivec2(gl_GlobalInvocationID.xy) * ivec2(1, ROWS);
    int stop = pixel.x < end.x ? min(pixel.y + ROWS, end.y) : 0;
    int above = NOTHING;
    for (; pixel.y < stop; pixel.y++) {
        int id = texelFetch(ids, pixel, 0).x;
        // Only the top left corners of an object go to the table.
        if (id != above) {
            if (pixel.x == first.x || id != texelFetch(ids, pixel - ivec2(1, 0), 0).x) {
                collect(id);
            }
        }
        above = id;
    }
}
