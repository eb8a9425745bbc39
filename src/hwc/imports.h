#pragma once

// Makes the loaded LIBRARY, and it alone, call REPLACEMENT where it would call the function NAME.
void redirect_import(void *library, const char *name, void *replacement);
