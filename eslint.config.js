import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    {
        rules: {
            eqeqeq: "error",
            "no-shadow": "error",
            "no-var": "error",
            "prefer-const": ["error", { destructuring: "all" }],
            // Text from a trace must never be taken as markup.
            "no-restricted-properties": [
                "error",
                ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
                    property,
                })),
            ],
        },
    },
    { files: ["share/viewer/*.js"], languageOptions: { globals: globals.browser } },
    {
        files: ["tests/viewer/*.js"],
        languageOptions: { globals: { ...globals.node, ...globals.browser } },
    },
];
