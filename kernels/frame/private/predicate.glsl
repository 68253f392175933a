#include "frame/features.glsl"
