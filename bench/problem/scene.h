/* The steps that a scene and its variants share. Not for use outside this folder. */
#pragma once

#include "problem/problem.h"

void scene_take_job(Scene *scene, const Job *job);
/* Allocates and writes the inputs. */
bool scene_fill(Scene *scene, Error *err);
void block_state_count(const BlockLayout *layout, char *block, uint32_t n);
