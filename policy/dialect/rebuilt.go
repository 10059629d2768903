package dialect

import (
	_ "embed"
	"path"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed rebuilt.yaml
var rebuiltFile []byte

// vendor publishes copies or builds of other projects' images, under names of its own. They keep upstream's versions.
type vendor struct {
	// Vendor is the segment of the path before the image's name. Any registry may stand before it.
	Vendor string `yaml:"vendor"`
	// Flattened describes names such as mirrored-ORGANIZATION-NAME, which stand for ORGANIZATION/NAME.
	Flattened struct {
		Prefix        string   `yaml:"prefix"`
		Organizations []string `yaml:"organizations"`
	} `yaml:"flattened"`
	// Renamed gives the ends of upstream's paths for each other name. An image that holds several programs has several.
	Renamed map[string][]string `yaml:"renamed"`
}

var vendors = sync.OnceValue(func() (all []vendor) {
	if err := yaml.Unmarshal(rebuiltFile, &all); err != nil {
		panic(err)
	}
	return all
})

// originalsOf returns the ends of the paths under which upstream publishes the programs of a vendor's image.
func originalsOf(imageName string) []string {
	folder, name := path.Split(imageName)
	for _, v := range vendors() {
		if path.Base(folder) != v.Vendor {
			continue
		}
		if originals, isRenamed := v.Renamed[name]; isRenamed {
			return originals
		}
		for _, organization := range v.Flattened.Organizations {
			if rest, isOfIt := strings.CutPrefix(name, v.Flattened.Prefix+organization+"-"); isOfIt {
				return []string{organization + "/" + rest}
			}
		}
	}
	return nil
}
