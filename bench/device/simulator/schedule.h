#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { GROUPS_RISING, GROUPS_FALLING, GROUPS_SCATTERED, GROUP_ORDERS } GroupOrder;

/* One of the ways in which a device may run a bundle. Workgroups run one at a time. In a rising or
 * scattered order, one of each pass stalls after an atomic until all the others have ended. */
typedef struct {
    GroupOrder order;
    uint32_t shuffled; /* in so many passes from the first, lanes do not follow local indices */
    bool allows_races; /* on a block of garbage, for which any output will do */
} Schedule;
