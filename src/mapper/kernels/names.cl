// What OpenCL C needs to read the headers as C++ does.
typedef struct Bases Bases;
typedef struct Cell Cell;
typedef struct Costs Costs;
typedef struct Effort Effort;
typedef struct Ending Ending;
typedef struct Findings Findings;
typedef struct PackedRead PackedRead;
typedef struct Path Path;
typedef struct Scoring Scoring;
typedef struct Seed Seed;
typedef struct SeedKey SeedKey;
typedef struct SeedShape SeedShape;
typedef struct Sightings Sightings;
typedef struct Task Task;
typedef struct Window Window;

typedef int Score;
